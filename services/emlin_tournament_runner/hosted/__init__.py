"""Builds and runs hosted bots in a sandbox: the bot host, and the runner's client for it."""

"""The adapters that run a Python or Java class as a program. Bots may read this folder."""

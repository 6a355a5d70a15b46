"""Gives a plug-in's pages what they need: the site's frame, sign-ins, limits and live updates."""

"""The Captive Game Server, which a learning program drives line by line. It must start quickly and stay small."""

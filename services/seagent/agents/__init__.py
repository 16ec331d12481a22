"""Installed agents: the file that describes one, and the files that it runs from."""

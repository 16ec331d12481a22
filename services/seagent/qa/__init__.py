"""Puts questions about a codebase to an assistant, and scores its answers."""

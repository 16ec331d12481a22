"""Source code into symbols, and what a path says about its file."""

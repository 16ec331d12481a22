"""SWE-bench: its rows, its logs and its verifier."""

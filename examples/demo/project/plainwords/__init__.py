"""Numbers, durations and titles as text for people."""

"""Records, scheduling, retries and resuming, for every kind of run."""

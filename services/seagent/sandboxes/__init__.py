"""Where a task's code runs."""

"""The Execution service: a patch and a task's tests, in a fresh sandbox, to a verdict."""

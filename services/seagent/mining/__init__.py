"""The kind of run that makes tasks from a repository's own history."""

"""The Suggestion service: runs the solvers that need the model's key, and answers questions."""

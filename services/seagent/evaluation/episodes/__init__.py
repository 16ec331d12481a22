"""Episodes: a task's workspace outside any run, graded whenever its user asks."""

"""SWE-bench's formats, and its official grader."""

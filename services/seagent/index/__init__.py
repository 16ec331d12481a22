"""The Index service: chunks, postings and vectors, keyed by content."""

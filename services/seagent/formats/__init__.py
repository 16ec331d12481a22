"""Reads the files that every benchmark has: rows, predictions and patches."""

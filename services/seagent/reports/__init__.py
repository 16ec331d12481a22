"""A run's results as text, JSON, CSV and other harnesses' files."""

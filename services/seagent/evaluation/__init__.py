"""The Evaluation service: takes a dataset through the other services, and keeps the results."""

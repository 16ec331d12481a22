"""Typed calls to the services, which hide their pieces and pages."""

"""The Suggestion service: from an issue and its locations to an explanation and a patch."""

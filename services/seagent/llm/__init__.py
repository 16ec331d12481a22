"""Chat and embeddings, from any OpenAI-compatible server."""

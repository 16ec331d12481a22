"""Both ends of gRPC, and an HTTP server that runs beside it."""

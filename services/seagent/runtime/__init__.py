"""What every package stands on: settings, errors, logging, and gRPC's two ends."""

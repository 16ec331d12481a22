"""What every package stands on: errors, settings, logs, limits and safe text."""

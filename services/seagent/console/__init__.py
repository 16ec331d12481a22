"""What the commands share: their connection, exit statuses, progress and signals."""

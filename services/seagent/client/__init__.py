"""What the doors share: reaching the services, following a run, and showing or saving it."""

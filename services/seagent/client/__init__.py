"""What the entry points share: reaching the services, sending files and following a run."""

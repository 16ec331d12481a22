"""Who makes a patch."""

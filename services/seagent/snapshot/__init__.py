"""The Snapshot service: any commit of any repository, read from git objects."""

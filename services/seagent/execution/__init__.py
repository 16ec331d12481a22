"""The Execution service: runs commands in sandboxes, and lends workspaces."""

"""The plan for a command, and one module per remedy."""

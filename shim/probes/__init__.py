"""Questions to the servers that an install depends on. A probe takes a `Site` and a deadline."""

"""Meeting the user's shell: the alias, a launcher for scripts, and completion."""

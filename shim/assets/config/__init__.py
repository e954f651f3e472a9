"""install-config.yaml: reading it as the installer will, checking it, and mending it by exact edits."""

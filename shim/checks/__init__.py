"""What would stop an install although the installer and its config are sound. Each check only reads."""

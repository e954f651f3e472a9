"""Running the installer."""

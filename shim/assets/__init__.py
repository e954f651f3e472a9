"""The asset directory: install-config, the installer's state, and the shim's record of it."""

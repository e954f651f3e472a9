"""What would stop an install, one module to a subject. Each check only reads."""

"""Why an install failed, from the logs and bundles that it left."""

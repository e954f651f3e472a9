"""Where a standalone Terraform or OpenTofu looks for providers, and why it passes one over."""

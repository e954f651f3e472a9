"""A wrapper for openshift-install that checks and repairs the installer before it runs."""

__version__ = "0.1.0"

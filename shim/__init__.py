"""A wrapper for openshift-install that finds what would make an install fail, before it starts."""

__version__ = "0.1.0"

"""Asking servers: HTTP, proxies, registries, DNS and time. Nothing here knows of OpenShift."""

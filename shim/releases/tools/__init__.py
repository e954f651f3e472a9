"""A release's client tools: oc (with kubectl), ccoctl and oc-mirror."""

"""Every reachable position, and liveness."""

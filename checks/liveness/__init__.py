"""The three liveness properties, for many combinations of readings at once."""

"""The order in which a step is decided, and the readings that fill it in."""

"""Games from the opening that reach a given position."""

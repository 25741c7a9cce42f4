"""Sets of positions as binary decision diagrams."""

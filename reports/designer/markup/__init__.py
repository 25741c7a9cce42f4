"""The designer's own text, given back with the edits marked."""

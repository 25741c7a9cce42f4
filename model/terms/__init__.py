"""Values that may be unknown, and programs made of them."""

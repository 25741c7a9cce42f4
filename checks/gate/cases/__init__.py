"""Which cases an engine is asked, and how it is led to them."""

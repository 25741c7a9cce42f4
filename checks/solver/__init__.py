"""Questions about any one step, put to z3."""

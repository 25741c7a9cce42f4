"""The checks. Only the names exported here are public."""

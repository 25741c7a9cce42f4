"""Which readings explain an engine's answers, and what is to blame if none do."""

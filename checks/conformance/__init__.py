"""Checks of the code that the commands run against the reference semantics."""

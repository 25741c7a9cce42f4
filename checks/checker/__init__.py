"""Decides whether a finished certificate is a proof. No search may be imported here."""

"""Verdicts on engines and logs."""

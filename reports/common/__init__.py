"""Wording, drawings and JSON that every report shares."""

"""The invariants, proved by induction and fuzzed."""

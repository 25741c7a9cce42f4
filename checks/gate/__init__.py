"""The engine gate. `verdict.judge` runs it; docs/gate.md gives the reading order."""

"""The engine gate.

Read `verdict` first, then `campaign` (which cases are asked), `inference` (which readings explain
the answers) and `diagnosis` (what is reported when none do). `client` and `process` speak the
protocol; `log`, `vectors` and `serve` are the other ways in.
"""

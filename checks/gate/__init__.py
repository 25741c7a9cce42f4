"""The engine gate.

`run` is the whole of it: `protocol` talks to the engine, `cases` decides what to ask, and `judge`
says what the answers mean. `api`, `one_case`, `log` and `serve` are the other ways in.
"""

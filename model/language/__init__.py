"""The rule language: short expressions that are parsed, checked and lowered to terms."""

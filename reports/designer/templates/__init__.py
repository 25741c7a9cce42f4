"""The layouts of the designer's report."""

"""One module for each command's output."""

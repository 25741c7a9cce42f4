"""Many random games at once, on machine code generated from the rules."""

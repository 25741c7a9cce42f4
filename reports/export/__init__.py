"""The game in the languages of other tools."""

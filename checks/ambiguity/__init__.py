"""What a text's open questions do to the game."""

"""How many games a simulation plays. Every command's flags load this, so it imports nothing."""

MIN_GAMES, DEFAULT_GAMES, MAX_GAMES = 50, 300, 200_000

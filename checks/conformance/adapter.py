"""Translates games and positions for the reference semantics, and back."""

from popcheck.model import Game, Position, reference
from popcheck.model.position import memory_with


def reference_for(game: Game) -> reference.Game:
    """Builds the same game from the text of its formulas, so that nothing compiled is shared."""
    board = game.board
    rules = [
        reference.Rule(
            topic=source.topic,
            reading=source.reading,
            is_point=source.topic in game.rules.points,
            name=source.formula.name,
            keys=dict(source.formula.expressions),
            replaces=source.formula.replaces,
        )
        for source in game.rules.sources
    ]
    return reference.Game(
        track=board.track,
        lane=board.lane,
        pieces=board.pieces,
        seats=board.seats + board.idle_seats,
        corners=board.corners,
        die=board.die,
        marks=dict(board.marks),
        rules=rules,
        answers=dict(game.readings),
        claims={name: dict(claim.formula.expressions) for name, claim in game.rules.claims.items()},
    )


def as_state(position: Position) -> reference.State:
    counters = sorted((name, value) for name, value in position.memory._asdict().items() if value)
    return reference.State(position.turn, position.pieces, tuple(counters), position.winner)


def as_position(state: reference.State) -> Position:
    return Position(state.turn, state.pieces, memory_with(dict(state.counters)), state.winner)

"""A game from the opening, which the model can play again."""

from dataclasses import dataclass

from popcheck.model.game import Game
from popcheck.model.position import Position, Step


@dataclass(frozen=True)
class Replay:
    """Steps from the opening, each an outcome of the one before, and where they lead."""

    game: Game
    steps: tuple[Step, ...]
    end: Position

    def is_legal(self) -> bool:
        """Whether the model, playing it again, allows every step."""
        positions = [*(step.position for step in self.steps), self.end]
        return positions[0] in self.game.openings() and all(
            position.winner is None
            and pop in self.game.board.faces
            and after in self.game.successors(position, pop)
            for (position, pop), after in zip(self.steps, positions[1:], strict=True)
        )

    def then(self, pop: int, outcome: Position) -> "Replay":
        """This replay, one step longer."""
        return Replay(self.game, (*self.steps, Step(self.end, pop)), outcome)

    def undone(self) -> "Replay":
        """This replay without its last step."""
        return Replay(self.game, self.steps[:-1], self.steps[-1].position)

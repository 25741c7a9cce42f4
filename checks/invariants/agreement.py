"""The prover's own formula of the rules, evaluated by z3 on one real step."""

from popcheck.checks.solver.any_step import AnyStep
from popcheck.checks.solver.smt import Solution, Solver, value_of
from popcheck.model import Board, Game, Position, Step
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.scene import Option
from popcheck.model.terms.values import Bool, Num, Term, flag, iff, number


class SolverRules:
    """The rules with size, seats and readings unknown, exactly as the proofs see them."""

    def __init__(self, board: Board, choices: Choices) -> None:
        self._any_step = AnyStep(board, choices, turn=None, any_size=True)
        self._names: dict[int, Term] = {}
        self._definitions: list[Bool] = []
        self._options = [self._with_names(option) for option in self._any_step.ruling.options]
        self._solver = Solver(self._any_step.setting, *self._definitions)

    def outcomes(self, game: Game, step: Step) -> set[Position]:
        """Empty if the proofs' assumptions leave this step out."""
        known = viewpoint.known_scene(game.board, game.readings, step.position)
        unknown = self._any_step.scene
        given = [
            (self._any_step.pop, step.pop),
            (unknown.view.stretch, known.view.stretch),
            (unknown.view.lane, known.view.lane),
            *zip(unknown.view.starts, known.view.starts, strict=True),
            *zip(unknown.memory, known.memory, strict=True),
            *((a.progress, b.progress) for a, b in zip(unknown.pieces, known.pieces, strict=True)),
        ]
        solution = self._solver.solve(game.rules.are(game.readings), *(a == b for a, b in given))
        return {
            viewpoint.position_after(known, _with_values(option, solution), step.position.turn)
            for option in self._options
            if solution is not None and value_of(option.enabled, solution)
        }

    def _with_names(self, option: Option) -> Option:
        """Each result as an unknown that is defined to equal it, so that a solution tells it."""
        return option._replace(
            enabled=self._truth(option.enabled),
            pieces=tuple(p._replace(progress=self._number(p.progress)) for p in option.pieces),
            again=self._truth(option.again),
            memory=tuple(map(self._number, option.memory)),
            won=self._truth(option.won),
        )

    def _number(self, value: Num) -> Num:
        if not isinstance(value, Term) or value.op == "number":
            return value
        if id(value) not in self._names:
            self._names[id(value)] = number(f"result{len(self._definitions)}")
            self._definitions.append(self._names[id(value)] == value)
        return self._names[id(value)]

    def _truth(self, condition: Bool) -> Bool:
        name = flag(f"result{len(self._definitions)}")
        self._definitions.append(iff(name, condition))
        return name


def _with_values(option: Option, solution: Solution) -> Option:
    return option._replace(
        pieces=tuple(p._replace(progress=value_of(p.progress, solution)) for p in option.pieces),
        again=bool(value_of(option.again, solution)),
        memory=tuple(value_of(field, solution) for field in option.memory),
        won=bool(value_of(option.won, solution)),
    )

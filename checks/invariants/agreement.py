"""The prover's own formula of the rules, evaluated by z3 on one real step."""

from popcheck.checks.solver.smt import Solution, Solver, value_of
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Board, Game, Position, Step
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import Transition
from popcheck.model.terms.values import Bool, Num, Term, flag, iff, number


class SolverRules:
    """The rules with size, seats and readings unknown, exactly as the proofs see them."""

    def __init__(self, board: Board, choices: Choices) -> None:
        self._any_step = SymbolicStep(board, choices, turn=None, any_size=True)
        self._names: dict[int, Term] = {}
        self._definitions: list[Bool] = []
        self._options = [
            self._with_names(transition) for transition in self._any_step.successors.transitions
        ]
        self._solver = Solver(self._any_step.setting, *self._definitions)

    def outcomes(self, game: Game, step: Step) -> set[Position]:
        """Empty if the proofs' assumptions leave this step out."""
        known = viewpoint.known_state(game.board, game.readings, step.position)
        unknown = self._any_step.state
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
            viewpoint.position_after(known, _with_values(transition, solution), step.position.turn)
            for transition in self._options
            if solution is not None and value_of(transition.guard, solution)
        }

    def _with_names(self, transition: Transition) -> Transition:
        """Each result as an unknown that is defined to equal it, so that a solution tells it."""
        return transition._replace(
            guard=self._truth(transition.guard),
            pieces=tuple(p._replace(progress=self._number(p.progress)) for p in transition.pieces),
            again=self._truth(transition.again),
            memory=tuple(map(self._number, transition.memory)),
            won=self._truth(transition.won),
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


def _with_values(transition: Transition, solution: Solution) -> Transition:
    return transition._replace(
        pieces=tuple(
            p._replace(progress=value_of(p.progress, solution)) for p in transition.pieces
        ),
        again=bool(value_of(transition.again, solution)),
        memory=tuple(value_of(field, solution) for field in transition.memory),
        won=bool(value_of(transition.won, solution)),
    )

"""What every check returns: verdicts with their scope, and counterexamples that replay."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from popcheck.model import Board, Game, Replay
from popcheck.model.claims import lasting_counters_in
from popcheck.model.rules.catalogue import Rules
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.traits import Trait, traits_of

Verdict: TypeAlias = Literal["proved", "refuted", "tested", "unknown", "waived"]
Progress: TypeAlias = Callable[[str], None]
"""Told, in a few words, what a long check is doing now."""
UNFINISHED = "the check had not finished"


def quietly(_message: str) -> None:
    """The `Progress` that shows nothing."""


class LimitError(Exception):
    """A check ran out of time or memory. The message says which."""


class NotSupportedError(LimitError):
    """A method does not apply to a game, so another has to decide it."""


def require_support(method: str, choices: Choices, without: Iterable[Trait]) -> None:
    """Raises `NotSupportedError` if the game has a trait that the method cannot handle."""
    for trait in without:
        if trait in traits_of(choices):
            raise NotSupportedError(f"not supported by {method}, since {trait.value}")


@dataclass(frozen=True)
class Counterexample:
    """A game whose last step breaks an invariant, or whose end is a trap."""

    replay: Replay
    fault: str


@dataclass(frozen=True)
class Finding:
    """One check's verdict on one property, and what it covers."""

    verdict: Verdict
    scope: str
    method: str
    counterexample: Counterexample | None = None
    note: str = ""
    is_sometimes: bool = False
    """Whether the claim is that something can happen. A game proves that, and none refutes it."""
    example: Replay | None = None
    """The game that proves such a claim, with its last step."""
    fails_elsewhere: bool = False
    """Whether it is proved of this board, and the note names another size on which it fails."""

    def __post_init__(self) -> None:
        if (self.verdict == "refuted" and not self.is_sometimes) != bool(self.counterexample):
            raise ValueError("a refutation, and only a refutation, has a counterexample")
        if (self.verdict == "proved" and self.is_sometimes) != bool(self.example):
            raise ValueError("a proof that something can happen, and only that, has an example")
        if self.example and not self.example.is_legal():
            raise ValueError("the model cannot replay this example")
        if self.counterexample and not self.counterexample.replay.is_legal():
            raise ValueError("the model cannot replay this counterexample")


Findings: TypeAlias = Mapping[str, Finding]


def scope_of(game: Game) -> str:
    return f"every reachable position of the {game.board}"


def player_counts(boards: Iterable[Board]) -> str:
    return ", ".join(str(board.players) for board in boards)


def are_one_size(first: Board, second: Board) -> bool:
    return (first.track, first.lane, first.pieces) == (second.track, second.lane, second.pieces)


def waiver(rules: Rules, name: str) -> Finding:
    return Finding("waived", "given up on purpose", "the ruleset", note=rules.waived[name])


def unfinished(rules: Rules, name: str, scope: str) -> Finding:
    """What is known of a property before its check has ended."""
    if name in rules.waived:
        return waiver(rules, name)
    return Finding("unknown", scope, "no check yet", note=UNFINISHED)


def with_waivers(rules: Rules, findings: Findings, names: Iterable[str]) -> dict[str, Finding]:
    """A finding for each name, in that order. One that is waived need not be among `findings`."""
    return {name: waiver(rules, name) if name in rules.waived else findings[name] for name in names}


def but_for_bending(choices: Choices, name: str) -> str:
    """The words that follow a verdict's scope if rules that may be in force bend its property."""
    rules = [it.formula.name for it in choices.sources if name in it.formula.bends]
    if not rules or name in choices.rules.waived:
        return ""
    return f", but for the moves of the rule{'s' if rules[1:] else ''} {' and '.join(rules)}"


def bent(choices: Choices, name: str, finding: Finding) -> Finding:
    """The finding as it is reported: the checks themselves do not know what is exempt."""
    words = but_for_bending(choices, name)
    if counters := lasting_counters_in(choices.rules, name):
        words += f", with {' and '.join(counters)} at 0 once the game is won"
    return replace(finding, scope=finding.scope + words) if words else finding


def weakest(findings: Iterable[Finding]) -> Finding:
    """The finding that speaks for several, each of which covers a part of the claim."""
    order: tuple[Verdict, ...] = ("refuted", "unknown", "tested", "proved", "waived")
    return min(findings, key=lambda finding: order.index(finding.verdict))

"""From many wrong answers to a few faults, by what the answers share.

Answers with the same sort of difference are one fault, unless a pop, a seat or a cell stands out
among them. A fault absorbs its side effects, and is reported together with similar faults.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from popcheck.checks.gate.judge.blame import Inquiry, kind_of
from popcheck.checks.gate.judge.differences import AnswerDiff, difference
from popcheck.checks.gate.judge.referee import Case, Referee, pieces_in_play
from popcheck.model import YARD

# A value stands out if this many symptoms have it, and so many times more than have any other.
_STANDS_OUT, _TIMES_THE_NEXT = 8, 3
_NEARLY_ALL = 0.9
_MOVES = ("illegal", "misplaced", "missing")
# One slip shows as several of these: a wrong cell spares one piece and takes another.
_FAMILIES = {
    **dict.fromkeys(("spared", "taken", "taken-from-lane"), "victims"),
    **dict.fromkeys(("again", "passes", "next", "ending"), "sequel"),
}
Trigger = tuple[int, int | None, int]
"""A seat, the origin of a move if one is in question, and a pop."""


class Symptom(NamedTuple):
    """Wrong answers that differ from the right ones in the same way."""

    sort: str
    kind: str
    seat: int
    pop: int
    origin: int | None
    target: int | None
    meets_its_own: bool


class _Evidence(NamedTuple):
    symptom: Symptom
    cases: list[Case]
    rule: str
    rules: frozenset[str]
    traits: dict[str, int | None]

    @property
    def trigger(self) -> Trigger:
        return self.symptom.seat, self.symptom.origin, self.symptom.pop


class _Asked:
    """All the answers, as the baseline for the wrong ones."""

    def __init__(self, cases: Sequence[Case], mismatches: Sequence[Case]) -> None:
        self._cases, self._wrong = cases, set(mismatches)

    @cached_property
    def by_seat(self) -> Counter[int | None]:
        return Counter(case.board.seats[case.position.turn] for case in self._cases)

    def has_right_answer(self, triggers: Iterable[Trigger], but_for: int) -> bool:
        """Whether a right answer differs from one of the triggers only at index `but_for`."""

        def rest(trigger: Trigger) -> tuple[int | None, ...]:
            return trigger[:but_for] + trigger[but_for + 1 :]

        own = set(triggers)
        sought = set(map(rest, own))
        right = (
            (case.board.seats[case.position.turn], origin, case.pop)
            for case in self._cases
            if case not in self._wrong
            for origin in (None, *_own(case))
        )
        return any(rest(trigger) in sought and trigger not in own for trigger in right)


@dataclass(eq=False)
class Fault:
    findings: list[_Evidence]
    asked: _Asked
    side_effects: list[_Evidence] = field(default_factory=list)

    @cached_property
    def cases(self) -> list[Case]:
        return [case for finding in self.findings for case in finding.cases]

    @property
    def all_cases(self) -> list[Case]:
        return [*self.cases, *(case for finding in self.side_effects for case in finding.cases)]

    @property
    def key(self) -> tuple[str, str, str]:
        first = self.findings[0]
        return first.symptom.kind, first.symptom.sort, first.rule

    @cached_property
    def traits(self) -> dict[str, int]:
        """What all its answers share: the seat, the pop, and the least that names the place."""
        first, *rest = (finding.traits for finding in self.findings)
        shared = {
            name: value
            for name, value in first.items()
            if value is not None and all(other[name] == value for other in rest)
        }
        # A seat or a pop is not to blame if it is merely the only one that came this far.
        triggers = [finding.trigger for finding in self.findings]
        for name, index in (("seat", 0), ("pop", 2)):
            if name in shared and not self.asked.has_right_answer(triggers, index):
                del shared[name]
        places = [name for name in ("origin", "target", "cell", "offset") if name in shared]
        return {name: value for name, value in shared.items() if name not in places[1:]}

    @property
    def kin(self) -> Hashable:
        """A key that is equal for faults with the same traits and a similar sort of difference."""
        _, sort, rule = self.key
        return _FAMILIES.get(sort) or (sort, rule), *self.traits.items()

    @property
    def rules(self) -> frozenset[str]:
        """For a fault that grants a pop too many, the rules that take part in all its steps."""
        if self.key[1] != "again":
            return frozenset()
        return frozenset.intersection(*(finding.rules for finding in self.findings))

    def takes_in(self, other: "Fault") -> bool:
        (kind, sort, _), (other_kind, other_sort, _) = self.key, other.key
        traits = self.traits.items()
        within = all(f.traits[name] == value for f in other.findings for name, value in traits)
        if within and self.traits.keys() - {"seat"} and len(self.findings) >= _STANDS_OUT:
            # One special pop or cell is one rule, however many parts of the game it touches.
            return True
        triggers = {finding.trigger for finding in self.findings}
        if kind == other_kind and sort == "misplaced" and within:
            origins = {trigger[:2] for trigger in triggers}
            return _nearly_all(f.trigger[:2] in origins for f in other.findings)
        if kind == other_kind and "taken-from-lane" not in (sort, other_sort):
            if (
                sort in _MOVES
                and "misplaced" not in (sort, other_sort)
                and self._bare < other._bare
            ):
                return False
            if _nearly_all(finding.trigger in triggers for finding in other.findings):
                return sort not in _MOVES or self._bare <= 1
        if sort in _MOVES and other_sort in ("again", "passes", "idle"):
            # Whether a piece can move decides what becomes of the pop.
            return _nearly_all(
                any((f.symptom.seat, origin, case.pop) in triggers for origin in _own(case))
                for f in other.findings
                for case in f.cases
            ) and all(finding.symptom.origin is None for finding in other.findings)
        return False

    @cached_property
    def _bare(self) -> int:
        """The fewest pieces with which it has shown."""
        return min(pieces_in_play(case.position) for case in self.cases)


def faults_in(referee: Referee, mismatches: Sequence[Case], cases: Sequence[Case]) -> list[Fault]:
    """The faults behind the mismatches, widest first. `cases` has the right answers too."""
    asked = _Asked(cases, mismatches)
    groups: dict[tuple[str, str, str], list[_Evidence]] = defaultdict(list)
    for finding in _findings(referee, mismatches):
        groups[finding.symptom.kind, finding.symptom.sort, finding.rule].append(finding)
    parts = [Fault(part, asked) for group in groups.values() for part in _split(group, asked)]
    faults: list[Fault] = []
    for part in sorted(parts, key=lambda it: (it.key[1] != "misplaced", -len(it.findings))):
        if cause := next((fault for fault in faults if fault.takes_in(part)), None):
            cause.side_effects += part.findings
            continue
        for effect in [fault for fault in faults if part.takes_in(fault)]:
            faults.remove(effect)
            part.side_effects += effect.findings + effect.side_effects
        faults.append(part)
    return sorted(faults, key=lambda fault: -len(fault.findings))


def symptoms_in(referee: Referee, mismatches: Iterable[Case]) -> dict[Symptom, list[Case]]:
    """The wrong answers grouped by symptom, without repeats."""
    found: dict[Symptom, list[Case]] = defaultdict(list)
    for case in {(c.board, c.position, c.pop, c.answer): c for c in mismatches}.values():
        found[_symptom(referee, case, difference(referee, case))].append(case)
    return found


def _symptom(referee: Referee, case: Case, found: AnswerDiff) -> Symptom:
    kind = kind_of(found, case.pop, referee.game_on(case.board).lane_start)
    seat, own = case.board.seats[case.position.turn], _own(case)
    return Symptom(found.sort, kind, seat, case.pop, *found[1:3], found.target in own)


def _findings(referee: Referee, mismatches: Sequence[Case]) -> Iterator[_Evidence]:
    explained: dict[Symptom, tuple[str, frozenset[str]]] = {}
    for symptom, cases in symptoms_in(referee, mismatches).items():
        case, for_any_seat = cases[0], symptom._replace(seat=0)
        if symptom.sort in ("illegal", "passes", "again") and for_any_seat not in explained:
            inquiry = Inquiry(referee, case, difference(referee, case))
            explained[for_any_seat] = inquiry.deciding_rule, frozenset(inquiry.rules)
        rule, rules = explained.get(for_any_seat, ("", frozenset()))
        yield _Evidence(symptom, cases, rule, rules, _traits(referee, symptom, case))


def _traits(referee: Referee, symptom: Symptom, case: Case) -> dict[str, int | None]:
    """The seat, pop and places of a symptom. An entry's are left out, as all entries share them."""
    board, origin, target = case.board, symptom.origin, symptom.target
    traits: dict[str, int | None] = dict.fromkeys(("pop", "origin", "target", "cell", "offset"))
    if origin != YARD or symptom.sort == "illegal":
        traits["pop"] = symptom.pop
    if origin is not None and origin != YARD:
        # A move that should not be made is known by where its count leads.
        target = origin + symptom.pop if symptom.sort in _MOVES else target
        traits |= {"origin": origin, "target": target}
        if target is not None and YARD < target < referee.game_on(board).lane_start:
            cell = board.cell(case.position.turn, target)
            traits |= {"cell": cell, "offset": target % board.stretch}
    return {"seat": symptom.seat, **traits}


def _split(findings: list[_Evidence], asked: _Asked) -> Iterator[list[_Evidence]]:
    for name in ("pop", "seat", "cell", "offset"):
        counts = Counter(f.traits[name] for f in findings if f.traits[name] is not None)
        (value, most), (_, next_most), *_ = *counts.most_common(2), (None, 0), (None, 0)
        # Entries go with any pop, but a step that moves nothing has nothing to do with a cell.
        has_others = next_most or (name != "pop" and most < len(findings))
        stands_out = has_others and most >= max(_STANDS_OUT, _TIMES_THE_NEXT * next_most)
        if stands_out and (name != "seat" or _is_the_worst_seat(value, findings, asked)):
            yield from _split([f for f in findings if f.traits[name] == value], asked)
            yield from _split([f for f in findings if f.traits[name] != value], asked)
            return
    yield findings


def _is_the_worst_seat(seat: int | None, findings: list[_Evidence], asked: _Asked) -> bool:
    """Whether this seat stands out by its rate of wrong answers, as some are asked far more."""
    wrong = Counter[int | None](f.symptom.seat for f in findings for _ in f.cases)
    rates = {it: amount / asked.by_seat[it] for it, amount in wrong.items()}
    return rates.pop(seat) >= _TIMES_THE_NEXT * max(rates.values(), default=0)


def _own(case: Case) -> tuple[int, ...]:
    return case.position.pieces[case.position.turn]


def _nearly_all(truths: Iterable[bool]) -> bool:
    listed = list(truths)
    return sum(listed) >= _NEARLY_ALL * len(listed)

"""The parts of an assessment, each taken from the cache where an earlier run's still holds.

A result for wider readings serves narrower ones. Its games are played again under the reference
semantics, and the verdicts on the readings in force are always reached afresh.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from popcheck.checks.ambiguity.estimates import Simulation
from popcheck.checks.ambiguity.questions import Ambiguity, examine
from popcheck.checks.ambiguity.variants import alternatives, needed_beside
from popcheck.checks.ambiguity.witnesses import Comparison, Witness, outcomes_by_reading
from popcheck.checks.cache import NO_CACHE, Cache, Entry
from popcheck.checks.conformance.comparison import is_confirmed
from popcheck.checks.conformance.samples import sample_at
from popcheck.checks.invariants.prove import Breach, Proof, Prover
from popcheck.checks.results import bent
from popcheck.model import Game, Replay
from popcheck.model.rules.readings import combinations_in, only
from popcheck.spec.editing.judging import judge
from popcheck.spec.setup import Setup


def admits(setup: Setup, readings: Mapping[str, str]) -> bool:
    return all(reading in setup.choices[question] for question, reading in readings.items())


def proofs_so_far(setup: Setup, cache: Cache) -> Iterator[dict[str, Proof]]:
    prover = Prover(setup)

    def prove(name: str) -> Proof:
        again, afresh = partial(_proof_again, prover, name), partial(prover.prove, name)
        proof = cache.reuse(
            setup, ("proof", name), again, afresh, lambda it: it.otherwise.verdict == "proved"
        )
        return replace(proof, finding=prover.for_this_size(name, proof.finding))

    return prover.proofs_so_far(prove)


def _proof_again(prover: Prover, name: str, entry: Entry) -> Proof | None:
    setup, proof = prover.setup, entry.value
    combinations = combinations_in(setup.choices)
    admitted = [it for it in proof.breaches if admits(setup, it.changes)]
    # Blame is relative to the readings in force, and other ones may deserve it otherwise.
    blamed = {question for it in admitted for question in it.changes}
    if not entry.covers(setup) or any(entry.admitted[q][0] != setup.answer(q) for q in blamed):
        return None

    def stands(breach: Breach) -> bool:
        example = breach.finding.counterexample
        is_as_wide = breach.always or combinations == proof.combinations
        if not (example and is_as_wide and entry.has_the_defaults_of(setup)):
            return False
        return admits(setup, example.replay.game.readings) and is_confirmed(example.replay, name)

    breaches = tuple(it if stands(it) else prover.breach_again(name, it) for it in admitted)
    if not all(it.finding.counterexample for it in breaches):
        return None
    finding = prover.in_force(name)
    is_excepted = any(it.changes.items() <= setup.readings.items() for it in breaches)
    if finding.verdict != ("refuted" if is_excepted else "proved"):
        return None
    otherwise = bent(setup.choices, name, replace(proof.otherwise, scope=prover.scope))
    return Proof(bent(only(setup.readings), name, finding), otherwise, breaches, combinations)


def ambiguities_so_far(setup: Setup, cache: Cache) -> Iterator[dict[str, Ambiguity]]:
    """For each open question of play."""
    found = dict[str, Ambiguity]()
    for question in filter(setup.readings.__contains__, setup.ruleset.open_questions):
        found[question] = cache.reuse(
            setup,
            ("witnesses", question),
            partial(_ambiguity_again, setup),
            partial(examine, setup, question),
            lambda it: not it.is_unresolved,
        )
        yield dict(found)


def _ambiguity_again(setup: Setup, entry: Entry) -> Ambiguity | None:
    found: Ambiguity = entry.value
    if not entry.covers(setup) or found.readings != setup.admitted(found.question):
        return None
    if all(it.differ == "never" for it in found.comparisons):
        return found
    if not entry.has_the_defaults_of(setup):
        return _under_other_defaults(setup, found)
    needed = (changes for it in found.comparisons for changes in it.beside)
    is_admitted = all(admits(setup, changes) for changes in needed)
    is_shown = all(_is_a_witness(found.question, it) for it in found.witnesses)
    return found if is_admitted and is_shown else None


def _under_other_defaults(setup: Setup, found: Ambiguity) -> Ambiguity | None:
    """The same games, if they can still be played, and still tell every two readings apart."""
    question, witnesses = found.question, list[Witness]()
    if any(it != Comparison(it.readings, "always") for it in found.comparisons):
        return None
    for earlier in found.witnesses:
        then = earlier.replay.game
        game = Game(then.board, setup.readings.replace({question: then.readings[question]}))
        if not is_confirmed(replay := replace(earlier.replay, game=game)):
            return None
        outcomes = outcomes_by_reading(setup, question, game, earlier.step)
        witnesses.append(Witness(replay, earlier.pop, outcomes, {}))
    parts = all(any(w.separates(*it.readings) for w in witnesses) for it in found.comparisons)
    return replace(found, witnesses=tuple(witnesses)) if parts else None


def _is_a_witness(question: str, witness: Witness) -> bool:
    replay: Replay = witness.replay
    return is_confirmed(replay) and all(
        sample_at(replay.game.with_readings({question: reading}), witness.step).outcomes.keys()
        == set(outcomes)
        for reading, outcomes in witness.outcomes.items()
    )


def simulation_of(setup: Setup, games: int, seed: int, cache: Cache = NO_CACHE) -> Simulation:
    """After a decision the intervals stay as wide as they were for more comparisons."""
    key = "simulation", games, seed, setup.players, setup.seats
    plan = {
        question: (others, needed_beside(setup, question), _strained(setup, question))
        for question in setup.ruleset.answers
        if (others := alternatives(setup, question))
    }

    def again(entry: Entry) -> tuple[object, Simulation] | None:
        planned, earlier = entry.value
        if not entry.has_the_defaults_of(setup) or any(planned.get(q) != plan[q] for q in plan):
            return None
        effects = tuple(it for it in earlier.effects if it.question in plan)
        needed: list[object] = [{}, *(it.change.beside for it in effects)]
        baselines = tuple(it for it in earlier.baselines if it.beside in needed)
        return plan, replace(earlier, effects=effects, baselines=baselines)

    def afresh() -> tuple[object, Simulation]:
        # Only a worker that simulates should pay for loading numpy and LLVM.
        from popcheck.checks.ambiguity.effects import simulate

        return plan, simulate(setup, games, seed)

    return cache.reuse(setup, key, again, afresh, lambda _: True)[1]


def _strained(setup: Setup, question: str) -> list[str]:
    return sorted(judge(setup, question).strained)

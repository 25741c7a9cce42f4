"""Whole games side by side, for the tracks and readings that a designer is choosing among."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from popcheck.checks.ambiguity.estimates import SENSIBLE, Design
from popcheck.checks.ambiguity.intervals import mean_of, ratio_of, share_of, z_for
from popcheck.checks.results import Progress, quietly
from popcheck.checks.simulation.limits import MIN_GAMES
from popcheck.checks.simulation.runner import Batch, Played, Simulator
from popcheck.model import InputError
from popcheck.model.rules.readings import only, spell
from popcheck.spec.setup import Setup

MOST_TRACKS = 12
# A seat's edge is a point or two, which takes more games to see than a game's length does.
_LEAST_GAMES = 4000


def readings_to_compare(setup: Setup, question: str) -> list[str]:
    """The one in force, and every other with which this board can be played."""

    def is_playable(reading: str) -> bool:
        try:
            setup.with_overrides({question: reading}).require_playable()
        except InputError:
            return False
        return True

    every = (setup.answer(question), *setup.rules.questions[question].readings)
    return list(filter(is_playable, dict.fromkeys(every)))


def designs_so_far(
    setup: Setup,
    tracks: Sequence[int],
    question: str,
    games: int,
    seed: int,
    progress: Progress = quietly,
) -> Generator[tuple[list[Design], list[str]], None, None]:
    """For each seating, each track, and each reading of `question` if there is one.

    With the designs that are done come the names of the rest.
    """
    if len(tracks) > MOST_TRACKS:
        raise InputError(f"up to {MOST_TRACKS} tracks can be compared")
    setup = replace(setup, size=replace(setup.size, places=False))
    sizes = [setup.size.resized(track=it) for it in dict.fromkeys(tracks or [setup.size.track])]
    readings = readings_to_compare(setup, question) if question else []
    changes = [{question: reading} for reading in readings] or [{}]
    choices = only(setup.readings)
    if question in setup.readings:
        choices = choices.replace({question: tuple(readings)})
    designs = list[Design]()
    names = [
        ", ".join(filter(None, [f"{it.players} players on {size.track}", spell(change)]))
        for it, size, change in product(setup.boards, sizes, changes)
    ]
    for players in (board.players for board in setup.boards):
        progress(f"simulating games of {players} players")
        simulator = Simulator(setup.seated(players), choices, None, by_turn=True)
        simulator.compare(setup.game(setup.seated(players)))
        for size, change in product(sizes, changes):
            variant = replace(setup, size=size).with_overrides(change)
            variant.require_playable()
            game, many = variant.game(variant.seated(players)), max(games, _LEAST_GAMES)
            duels = (Batch(game, "random", many // players, seat) for seat in range(players))
            random = np.random.default_rng([seed, players, size.track])
            played, *against = simulator.play([Batch(game, SENSIBLE, many), *duels], random)
            unfinished = share_of(~played.finished, z_for(1))
            design = Design(players, size.track, change, many, unfinished)
            designs.append(_measured(design, played, against))
            yield designs[:], names[len(designs) :]


def _measured(design: Design, played: Played, against: Sequence[Played]) -> Design:
    done, z = played.finished, z_for(1)
    wins = np.concatenate([(it.winner == seat)[it.finished] for seat, it in enumerate(against)])
    if done.sum() < MIN_GAMES:
        return design
    return replace(
        design,
        turns=mean_of(played.turns[done], z),
        pops=mean_of(played.pops[done], z),
        seat_wins=tuple(share_of(played.winner[done] == seat, z) for seat in range(design.players)),
        lost_turns=ratio_of(played.lost_turns[done], played.turns[done], z),
        sensible_wins=share_of(wins, z) if len(wins) >= MIN_GAMES else None,
    )

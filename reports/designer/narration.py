"""Moves and games told in a ruleset's own words, for a reader who knows no notation."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

from popcheck.checks.ambiguity.witnesses import Witness
from popcheck.model import YARD, Game, Play, Position, Replay
from popcheck.reports.common.effects import displaced
from popcheck.reports.common.text import listing
from popcheck.spec.setup import Setup

PLAYERS = "ABCDEF"
_WITHOUT_A_MOVE = {
    "pass": "chooses not to move",
    "repop": "moves nothing",
    "forfeit": "forfeits the pop",
    "lost-pop": "has no move",
}
_explained = lru_cache(maxsize=8192)(Game.explain)
"""Examples share their first steps, and a report is written several times."""


@dataclass(frozen=True)
class Picture:
    """A position to draw, with a pop and the plays to show as arrows."""

    game: Game
    position: Position
    caption: str
    pop: int | None = None
    plays: tuple[Play, ...] = ()
    distinguishing: tuple[Play, ...] = ()
    """The plays that some other reading does not allow."""

    @property
    def targets(self) -> list[int]:
        return [play.target for play in self.plays if play.target is not None]


@dataclass(frozen=True)
class Panel:
    """What one or more readings make of a pop."""

    readings: tuple[str, ...]
    sentences: tuple[str, ...]
    picture: Picture
    results: tuple[tuple[str, bool], ...]
    """Each outcome in words, and whether some other reading lacks it."""
    refusals: tuple[str, ...]
    """Why a piece cannot move, where that is not so under every reading."""


def name_place(setup: Setup, game: Game, player: int, progress: int) -> str:
    """A place in words. Track cells have the same numbers for all players, as in the drawings."""
    if progress == YARD:
        return setup.say("the {yard}")
    if not YARD < progress <= game.end:
        return "a place off the board"
    if (depth := progress - game.lane_start) >= 0:
        return setup.say("{lane} ") + str(depth + 1) if depth < game.board.lane else "the goal"
    return setup.say("{space} ") + str(game.board.cell(player, progress))


def tell_play(setup: Setup, game: Game, position: Position, play: Play) -> str:
    """What the mover does and who is next, as the rest of a sentence about the mover."""
    if play.origin is None or play.target is None:
        deeds = (words for rule, words in _WITHOUT_A_MOVE.items() if rule in play.rules)
        deed = setup.say(next(deeds, "moves nothing"))
    elif play.origin == YARD:
        deed = setup.say("enters a {piece}")
    else:
        origin, target = (
            name_place(setup, game, position.turn, at) for at in (play.origin, play.target)
        )
        deed = f"moves from {origin} to {target}"
    for move in play.bonus_moves:
        ends = (name_place(setup, game, position.turn, at) for at in move)
        deed += ", then takes a bonus move from {} to {}".format(*ends)
    for (player, at), number in Counter(it[::2] for it in displaced(position, play)).items():
        whose = "its own" if player == position.turn else f"{PLAYERS[player]}'s"
        where = "back" if at == YARD else f"to {name_place(setup, game, player, at)}"
        deed += f", sending {number} of {whose} {where}"
    is_stacked = play.outcome.pieces[position.turn].count(play.target) > 1
    if is_stacked and play.target not in (YARD, game.lane_start + game.board.lane):
        deed += ", joining its own colour"
    for player in play.outcome.places[len(position.places) :]:
        who = "" if player == position.turn else f"{PLAYERS[player]} "
        deed += f", and {who}takes place {play.outcome.places.index(player) + 1}"
    if (winner := play.outcome.winner) is not None:
        if play.outcome.places:
            return f"{deed}; the game is over"
        return f"{deed}, and {'' if winner == position.turn else PLAYERS[winner] + ' '}wins"
    if play.outcome.turn == position.turn:
        return deed + setup.say(", and pops again")
    return f"{deed}; {PLAYERS[play.outcome.turn]} is next"


def tell_position(setup: Setup, game: Game, position: Position) -> str:
    """Where every piece in play stands."""
    colours, idle = [], []
    for player, own in enumerate(position.pieces):
        stacks = ((at, own.count(at)) for at in dict.fromkeys(own) if at != YARD)
        places = ", ".join(
            name_place(setup, game, player, at) + (f" ({size} together)" if size > 1 else "")
            for at, size in stacks
        )
        if places:
            colours.append(f"{PLAYERS[player]} has {places}")
        else:
            idle.append(PLAYERS[player])
    if idle:
        colours.append(f"{listing(idle)} {'has' if len(idle) == 1 else 'have'} nothing in play")
    return "; ".join(colours)


def tell_pop(setup: Setup, position: Position, pop: int) -> str:
    return setup.say(f"{PLAYERS[position.turn]} pops {pop}")


def tell_replay(setup: Setup, replay: Replay) -> list[Picture]:
    """A picture of each step, and one of the end."""
    game, pictures = replay.game, []
    sequels = [*(step.position for step in replay.steps), replay.end][1:]
    for (position, pop), after in zip(replay.steps, sequels, strict=True):
        play = next(play for play in _explained(game, position, pop).plays if play.outcome == after)
        caption = f"{tell_pop(setup, position, pop)} and {tell_play(setup, game, position, play)}."
        pictures.append(Picture(game, position, caption, pop, (play,)))
    return [*pictures, Picture(game, replay.end, f"{tell_position(setup, game, replay.end)}.")]


def tell_witness(
    setup: Setup, question: str, witness: Witness, among: Collection[str]
) -> list[Panel]:
    """A panel for each distinct result of the witness's pop under the readings in `among`."""
    position, pop = witness.step
    mover = PLAYERS[position.turn]
    groups: dict[tuple[str, ...], list[str]] = {}
    views: dict[str, tuple[Picture, list[str]]] = {}
    for reading in (reading for reading in witness.outcomes if reading in among):
        game = witness.replay.game.with_readings({question: reading})
        why = _explained(game, position, pop)
        told = tuple(f"{mover} {tell_play(setup, game, position, play)}." for play in why.plays)
        groups.setdefault(told, []).append(reading)
        refusals = [
            f"Not from {name_place(setup, game, position.turn, refusal.origin)}: "
            f"{setup.reason(refusal.rules[0])[0]}."
            for refusal in why.refusals
        ]
        views[reading] = Picture(game, position, " Or: ".join(told), pop, why.plays), refusals
    panels = []
    for told, readings in groups.items():
        picture, refusals = views[readings[0]]
        results = tuple((text, any(text not in other for other in groups)) for text in told)
        particular = tuple(
            r for r in refusals if any(r not in others for _, others in views.values())
        )
        plays = (play for play, (_, differs) in zip(picture.plays, results, strict=True) if differs)
        picture = replace(picture, distinguishing=tuple(plays))
        sentences = tuple(setup.sentence(question, reading) for reading in readings)
        panels.append(Panel(tuple(readings), sentences, picture, results, particular))
    return panels


def tell_numbering(setup: Setup) -> str:
    return setup.say(
        "In the drawings each player has a letter, play runs clockwise, and the {space}s are "
        "numbered from 0 at the top left, alike for everyone."
    )

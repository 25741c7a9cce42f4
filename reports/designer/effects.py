"""What the simulation found, in sentences and as table rows."""

from fractions import Fraction

from popcheck.checks.ambiguity.estimates import MEASURES, Effect, Estimate, Sample, Simulation
from popcheck.checks.ambiguity.questions import Ambiguity
from popcheck.reports.common.text import listing

_SETTING = ("Players", "Track", "Policy")
_MEASURED = ("Pops a game", "Captures a game", "First player wins", "Not finished")
BASELINE_TITLES, EFFECT_TITLES = (*_SETTING, *_MEASURED), (*_SETTING, "Comes up", *_MEASURED)
_SHARES = ("first_player_wins", "unfinished")
_DIRECTIONS = {
    "pops": ("Games take {} fewer pops", "Games take {} more pops"),
    "captures": ("Games have {} fewer captures", "Games have {} more captures"),
    "first_player_wins": (
        "The first player's chance falls by {} points",
        "The first player's chance rises by {} points",
    ),
    "unfinished": (
        "The share of unfinished games falls by {} points",
        "The share of unfinished games rises by {} points",
    ),
}


def percent(share: float) -> str:
    """Rounded, but never to none or to all."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def _number(measure: str, value: float, sign: str = "") -> str:
    if measure in _SHARES:
        return f"{100 * value:{sign}z.1f}"
    return f"{value:{sign}z.{0 if measure == 'pops' else 1}f}"


def _interval(measure: str, estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "too few finished"
    value, low, high = (_number(measure, number, sign) for number in estimate)
    return f"{value}{'%' * (measure in _SHARES and not sign)} ({low} to {high})"


def _setting_cells(sample: Sample) -> list[str]:
    return [str(sample.players), str(sample.track), sample.policy]


def baseline_row(sample: Sample) -> list[str]:
    return [*_setting_cells(sample), *(_interval(m, sample.measures[m]) for m in MEASURES)]


def _effect_row(effect: Effect) -> list[str]:
    """The setting, how often it comes up, and each change; a star marks one beyond the noise."""
    change = effect.change
    comes_up = _interval("unfinished", effect.comes_up) if effect.comes_up else "every game"
    cells = (_interval(m, change.measures[m], "+") + " *" * abs(change.sign(m)) for m in MEASURES)
    return [*_setting_cells(change), comes_up, *cells]


def effect_rows(simulation: Simulation, question: str, reading: str) -> list[list[str]]:
    tracks = (simulation.track, simulation.other_track)
    return [_effect_row(e) for track in tracks for e in simulation.of(question, reading, track)]


def tell_effects(simulation: Simulation, question: str, reading: str) -> list[str]:
    """Sentences on one reading, against the one in force. None if it was not simulated."""
    effects = simulation.of(question, reading)
    if not effects:
        return []
    sentences = []
    if shares := sorted(effect.comes_up.value for effect in effects if effect.comes_up):
        least, most = percent(shares[0]), percent(shares[-1])
        spread = least if least in (most, "over 99%") else f"{least} to {most}"
        sentences.append(f"Comes up in {spread} of games.")
    changed = simulation.changed(question, reading)
    sentences += (_tell_change(simulation, effects, measure) for measure in changed)
    if not changed:
        elsewhere = simulation.of(question, reading, simulation.other_track)
        differs = any(effect.change.sign(measure) for effect in elsewhere for measure in MEASURES)
        there = "though there is one" if differs else "nor"
        sentences.append(
            f"No change beyond the noise, {there} on a track of {simulation.other_track}."
        )
    return sentences


def _tell_change(simulation: Simulation, effects: list[Effect], measure: str) -> str:
    real = [effect for effect in effects if effect.change.sign(measure)]
    first, change = real[0], real[0].change
    estimate, base = change.measures[measure], simulation.baseline_of(change).measures[measure]
    assert estimate and base
    # A real change must not seem to begin at zero.
    size, low, high = (
        _number(measure, number) if float(_number(measure, number)) else f"{number:.1g}"
        for number in (abs(estimate.value), *sorted(map(abs, estimate[1:])))
    )
    sentence = _DIRECTIONS[measure][estimate.value > 0].format(f"{size} ({low} to {high})")
    if measure not in _SHARES:
        sentence += f" than the usual {_number(measure, base.value)}"
    sentence += f" with {change.players} players and {change.policy} play"
    if len({effect.change.sign(measure) for effect in real}) > 1:
        sentence += ", but the other way in other settings"
    survives = simulation.survives(first.question, first.reading, measure)
    there = "and likewise" if survives else "but that is not confirmed"
    return f"{sentence}, {there} on a track of {simulation.other_track}."


def tell_chances(ambiguity: Ambiguity, reading: str) -> list[str]:
    """Who starts how often under a reading of the opening pop. These are exact."""

    def shares(chances: tuple[Fraction, ...]) -> str:
        return listing(f"{float(chance):.1%}" for chance in chances)

    by_players = (ambiguity.chances or {}).get(reading, {})
    unfair = [chances for chances in by_players.values() if len(set(chances)) > 1]
    if by_players and not unfair:
        return ["Every player is exactly as likely to start."]
    return [f"With {len(c)} players, their exact chances to start are {shares(c)}." for c in unfair]


def tell_method(simulation: Simulation) -> str:
    baseline = simulation.baselines[0].games
    return (
        f"Seed {simulation.seed}; {simulation.games:,} games for each reading and setting, against "
        f"{baseline:,} under the readings in force. Random play picks evenly among the moves. "
        "Sensible play wins, captures, finishes or enters if it can, and else advances its leader. "
        "Intervals are at 95%. Those of changes are widened so that all "
        f"{simulation.comparisons:,} hold together, and only a change whose interval leaves out "
        "zero is called real (*). Shares change in percentage points. Pops, captures and wins are "
        "taken over the games that finished; one that goes a long time with no move into or along "
        "a lane is given up as not finished."
    )

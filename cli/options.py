"""The flags that every command takes, and the `Setup` that they describe."""

import functools
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import CompletionItem

from popcheck.cli import output

if TYPE_CHECKING:
    from popcheck.spec import Ruleset
    from popcheck.spec.setup import Setup

Command = Callable[..., int]
FILE = click.Path(path_type=Path, readable=False)


class Amount(click.FloatRange):
    """A finite number above zero."""

    name = "number"

    def __init__(self, most: float = 10**6) -> None:
        super().__init__(min=0, min_open=True, max=most)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        amount = super().convert(value, param, ctx)
        if math.isnan(amount):
            self.fail(f"{value} is not a number.", param, ctx)
        return amount


def complete_ruleset(_ctx: click.Context, _param: object, typed: str) -> list[CompletionItem]:
    from popcheck.spec.loader import BUNDLED

    names = [CompletionItem(name) for name in BUNDLED if name.startswith(typed)]
    return names or [CompletionItem(typed, type="file")]


def complete_reading(_ctx: click.Context, _param: object, typed: str) -> list[str]:
    from popcheck.model.rules.catalogue import catalogue

    questions = catalogue().questions.items()
    settings = (
        f"{name}={reading}" for name, question in questions for reading in question.readings
    )
    return [setting for setting in settings if setting.startswith(typed)]


_SETUP_OPTIONS = (
    click.option(
        "--ruleset",
        metavar="NAME|FILE",
        shell_complete=complete_ruleset,
        help="pressman, fundex, trouble, trouble-modern, kimble, ludo, parchis, maedn, "
        "maedn-schmidt, or a TOML file.",
    ),
    click.option(
        "--decisions", type=FILE, metavar="FILE", help="Close the questions decided here."
    ),
    click.option(
        "--reading",
        multiple=True,
        metavar="QUESTION=READING",
        shell_complete=complete_reading,
        help="Override a default reading. Repeatable.",
    ),
    click.option(
        "--players",
        type=click.IntRange(1, 6),
        metavar="N",
        help="From 2 to the number of corners; 1 is one colour alone.",
    ),
    click.option("--seats", metavar="LIST", help="Seats, from 0, in turn order, such as 0,2."),
    click.option("--track", type=int, metavar="N", help="Track cells, a multiple of the corners."),
    click.option("--lane", type=int, metavar="N", help="Cells in each lane."),
    click.option("--pieces", type=int, metavar="N", help="Pieces for each player."),
    click.option("--corners", type=int, metavar="N", help="Seats round the board, 2 to 6."),
    click.option("--die", type=int, metavar="N", help="Faces of the die, 2 to 12."),
    click.option(
        "--mark",
        multiple=True,
        metavar="NAME=LIST",
        help="Cells at these distances from every start, such as safe=0,8. Repeatable.",
    ),
    click.option("--places", is_flag=True, help="Play on after the first win, for places."),
    click.option(
        "--seed",
        type=click.IntRange(min=0),
        default=0,
        metavar="N",
        help="Seed for anything random (default 0).",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON document."),
)
SETUP_FLAGS = (
    "ruleset",
    "decisions",
    "reading",
    "players",
    "seats",
    "track",
    "lane",
    "pieces",
    "corners",
    "die",
    "mark",
    "places",
)


time_limit_option = click.option(
    "--time-limit",
    type=Amount(),
    metavar="SECONDS",
    help="Stop with status 3 after this long (default: no limit).",
)


def common_options(function: Command) -> Command:
    for option in reversed(_SETUP_OPTIONS):
        function = option(function)
    return function


def unless_withdrawn(
    command: Callable[[], int], setup: "Setup", as_json: object, stale: Iterable[Path] = ()
) -> int:
    """Runs a command. This is the one place where a disagreement withdraws all of its verdicts.

    `stale` are the command's reports, which then say so in place of an earlier run's verdicts.
    """
    try:
        return command()
    except Exception as error:
        from popcheck.checks.conformance.comparison import DisagreementError

        if not isinstance(error, DisagreementError):
            raise
        from popcheck.reports.commands.withdrawal import withdraw

        message, body = withdraw(setup, error, stale)
    output.tell(message)
    if as_json:
        output.show_json(setup, body)
    return output.Exit.NO_VERDICT


def takes_setup(function: Command) -> Command:
    """Give a command the common flags. It receives `setup`, `as_json` and, if it asks, `seed`."""

    @functools.wraps(function)
    def with_setup(**flags: Any) -> int:
        setup = setup_from(**{name: flags.pop(name) for name in SETUP_FLAGS})
        if "seed" not in function.__annotations__:
            del flags["seed"]
        return unless_withdrawn(lambda: function(setup=setup, **flags), setup, flags.get("as_json"))

    return common_options(with_setup)


def numbers_in(text: str, expected: str) -> tuple[int, ...]:
    from popcheck.model import InputError

    try:
        return tuple(map(int, text.replace(",", " ").split()))
    except ValueError:
        raise InputError(f"{expected}, not '{text[:40]}'") from None


def _marks(settings: tuple[str, ...], known: tuple[str, ...]) -> dict[str, tuple[int, ...]]:
    from popcheck.model import InputError
    from popcheck.model.errors import name_key

    marks: dict[str, tuple[int, ...]] = {}
    for setting in settings:
        typed, equals, cells = setting.partition("=")
        if not equals:
            raise InputError(f"--mark takes NAME=LIST, as in safe=0,8, not '{setting[:40]}'")
        name = next((it for it in known if name_key(it) == name_key(typed)), typed.strip().lower())
        if name in marks:
            raise InputError(f"--mark {name} is given twice; list its cells together")
        marks[name] = numbers_in(cells, "--mark takes distances such as safe=0,8")
    return marks


def setup_from(
    *,
    ruleset: "str | Ruleset | None",
    decisions: Path | None,
    reading: tuple[str, ...],
    players: int | None,
    seats: str | None,
    mark: tuple[str, ...] = (),
    places: bool = False,
    **size: int | None,
) -> "Setup":
    from popcheck.model import InputError
    from popcheck.spec import load_ruleset
    from popcheck.spec.decisions import with_decisions
    from popcheck.spec.loader import BUNDLED
    from popcheck.spec.setup import Setup

    if ruleset is None:
        raise InputError(f"--ruleset is required: {', '.join(BUNDLED)}, or a TOML file")
    loaded = load_ruleset(ruleset) if isinstance(ruleset, str) else ruleset
    arguments: tuple[str, ...] = ("--ruleset", ruleset if isinstance(ruleset, str) else loaded.name)
    if decisions:
        loaded = with_decisions(loaded, decisions)
        arguments += ("--decisions", str(decisions))
    given: dict[str, Any] = {name: value for name, value in size.items() if value is not None}
    if seats is not None:
        given["seats"] = numbers_in(seats, "--seats takes numbers such as 0,2")
        if players not in (None, len(given["seats"])):
            raise InputError(f"--players {players} contradicts --seats {seats}")
    if places:
        given["places"] = True
    if mark:
        given["marks"] = _marks(mark, loaded.rules.scope.marks)
    board, overrides = loaded.board.resized(**given), loaded.rules.parse_readings(reading)
    seated, named = given.get("seats"), frozenset(given)
    setup = Setup(loaded, board, overrides, players, seated, arguments, decisions, named)
    setup.require_playable()
    if loaded.rules.additions.questions:
        from popcheck.checks.solver.consistency import require_consistent

        require_consistent(setup)
    for warning in loaded.warnings:
        output.tell(f"Warning: {warning}.")
    return setup


def _has_own_rules(setup: "Setup") -> bool:
    """A warning about a bundled game's rules would be of no use to its user."""
    from popcheck.spec.loader import GAMES

    return bool(setup.rules.additions.questions or setup.rules.claims) and any(
        path.parent != GAMES for path in setup.ruleset._files
    )


def warn_of_idle_rules(setup: "Setup") -> dict[str, list[str]]:
    """Says which own rules never fire or seem not to be as meant, and gives the same for JSON."""
    idle, doubtful = [], []
    if _has_own_rules(setup):
        from popcheck.checks.solver.idle_rules import idle_rules
        from popcheck.checks.solver.intentions import doubtful_rules

        idle, doubtful = idle_rules(setup), doubtful_rules(setup)
    for sentence in (*idle, *doubtful):
        output.tell(f"Warning: {sentence}")
    return {"idle_rules": idle, "doubtful_rules": doubtful}


def require_opponents(setup: "Setup") -> None:
    from popcheck.model import InputError

    if setup.boards[0].players < 2:
        raise InputError(
            "this command needs at least 2 players; `verify explore` takes one colour alone"
        )

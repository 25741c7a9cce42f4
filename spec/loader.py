"""From a name or a TOML file to a `Ruleset`."""

import os
from dataclasses import replace
from pathlib import Path

from popcheck.model import Board, InputError
from popcheck.model.errors import name_key, nearest_hint, resolve_name
from popcheck.spec.catalogue import FOLDER, catalogue
from popcheck.spec.ruleset import NEUTRAL_WORDS, Answer, Clause, Ruleset, Standing
from popcheck.spec.schema import ClauseEntry, QuestionEntry, RulesetFile, Source

RULESET_FORMAT = 1
MAX_EXTENDS = 16
_SILENT = "The ruleset does not answer this question."
BUNDLED = {
    "pressman": ("Pop 'N' Hop", "pop and hop"),
    "fundex": ("On the Bubble",),
    "trouble": (),
    "maedn": ("Mensch ärgere dich nicht", "Mensch aergere dich nicht"),
}


def load_ruleset(name_or_file: str | os.PathLike[str]) -> Ruleset:
    """A bundled ruleset by its name or title, or one from a TOML file."""
    return _load(locate(os.fspath(name_or_file), Path()), ())


def bundled_name(name: str) -> str | None:
    for bundled, titles in BUNDLED.items():
        if name_key(name) in map(name_key, (bundled, *titles)):
            return bundled
    return None


def locate(name: str, folder: Path) -> Path:
    looks_like_file = bool(set(name) & set("./\\"))
    if not looks_like_file and (bundled := bundled_name(name)):
        return FOLDER / f"{bundled}.toml"
    if "\0" not in name and (looks_like_file or os.path.isfile(folder / name)):
        return folder / name
    if "\0" not in name and os.path.isfile(folder / f"{name}.toml"):
        return folder / f"{name}.toml"
    raise InputError(
        f"unknown ruleset '{name[:80]}'. {nearest_hint(name, BUNDLED)} Or give a TOML file's path."
    )


def blank_ruleset() -> Ruleset:
    """The ruleset of a text that says nothing: every question is open."""
    answers = {
        name: Answer("open", next(iter(question.readings)), tuple(question.readings), _SILENT)
        for name, question in catalogue().questions.items()
    }
    points = dict.fromkeys(catalogue().points, Standing("assumed"))
    return Ruleset("", "", NEUTRAL_WORDS, Board(), (), answers, points)


def _load(path: Path, children: tuple[str, ...]) -> Ruleset:
    source = Source.read(path)
    file = source.parse(RulesetFile, RULESET_FORMAT)
    base = _base_of(file, source, (*children, os.path.realpath(path)))
    size = file.board.model_dump(exclude_none=True) if file.board else {}
    with source.at("board"):
        board = replace(base.board, **size)
    name, clauses = file.name or path.stem, _clauses(file, source, base)
    answers = {**base.answers, **_answers(file, source, list(clauses))}
    _check_claims([clauses[entry.id] for entry in file.clauses], source, answers)
    return Ruleset(
        name,
        file.title or name,
        {**base.words, **(file.words.model_dump(exclude_none=True) if file.words else {})},
        board,
        tuple(clauses.values()),
        answers,
        _points(file, source, base, size),
    )


def _base_of(file: RulesetFile, source: Source, chain: tuple[str, ...]) -> Ruleset:
    if file.extends is None:
        return blank_ruleset()
    with source.at("extends"):
        parent = locate(file.extends.strip(), source.path.parent)
        if os.path.realpath(parent) in chain:
            raise InputError(f"the ruleset extends itself, by way of {parent}")
        if len(chain) > MAX_EXTENDS:
            raise InputError(f"more than {MAX_EXTENDS} rulesets extend one another")
        if not os.path.isfile(parent):
            raise InputError(f"there is no file {parent}")
    return _load(parent, chain)


def _clauses(file: RulesetFile, source: Source, base: Ruleset) -> dict[str, Clause]:
    clauses: dict[str, Clause] = {}
    for index, entry in enumerate(file.clauses):
        if entry.id in clauses:
            raise source.error(("clauses", index, "id"), f"'{entry.id}' is used twice")
        clauses[entry.id] = _clause(entry, source, index)
    return {clause.id: clause for clause in base.clauses} | clauses


def _clause(entry: ClauseEntry, source: Source, index: int) -> Clause:
    fields = entry.model_dump()
    for key in ("states", "implies", "opens"):
        with source.at("clauses", index, key):
            topics = (resolve_name(name, catalogue().topics, "question") for name in fields[key])
            fields[key] = tuple(dict.fromkeys(topics))
    return Clause(**fields)


def _check_claims(own: list[Clause], source: Source, answers: dict[str, Answer]) -> None:
    """A clause cannot settle a question that it opens, or that the ruleset never answers."""
    for index, clause in enumerate(own):
        for key, topics in (("states", clause.states), ("implies", clause.implies)):
            with source.at("clauses", index, key):
                for topic in topics:
                    if topic in clause.opens:
                        raise InputError(f"the clause both {key} and opens {topic}")
                    if topic in answers and answers[topic].why == _SILENT:
                        raise InputError(f"the clause {key} {topic}; answer it under [questions]")


def _answers(file: RulesetFile, source: Source, clause_ids: list[str]) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    for name, entry in file.questions.items():
        with source.at("questions", name):
            question = catalogue().question(name)
            if question in answers:
                raise InputError(f"{question} is answered twice")
            if entry.clause:
                entry.clause = resolve_name(entry.clause, clause_ids, "clause")
            answers[question] = _answer(question, entry)
    return answers


def _answer(question: str, entry: QuestionEntry) -> Answer:
    book = catalogue()
    admits = tuple(dict.fromkeys(book.reading(question, name) for name in entry.admits or ()))
    default = book.reading(question, entry.default) if entry.default else None
    status = entry.status or (
        "stated" if len(admits or [default]) == 1 and (admits or default) else "open"
    )
    if status == "open":
        admits = admits or tuple(book.questions[question].readings)
        if len(admits) < 2:
            raise InputError("an open question admits at least two readings")
    elif len(admits) > 1:
        raise InputError(f"a question that is {status} admits one reading; make it open")
    elif not (admits := admits or ((default,) if default else ())):
        raise InputError(f"a question that is {status} needs its reading as 'default'")
    if default and default not in admits:
        raise InputError(
            f"the default, {default}, is not among those admitted: {', '.join(admits)}"
        )
    return Answer(status, default or admits[0], admits, entry.why, entry.clause)


def _points(
    file: RulesetFile, source: Source, base: Ruleset, size: dict[str, int]
) -> dict[str, Standing]:
    point_of = {"track": "track-length", "lane": "lane-length", "pieces": "piece-count"}
    points = {**base.points, **{point_of[key]: Standing("stated") for key in size}}
    given: dict[str, Standing] = {}
    for name, entry in file.points.items():
        with source.at("points", name):
            point = resolve_name(name, catalogue().points, "point")
            if point in given:
                raise InputError(f"{point} is given twice")
            given[point] = Standing(entry.status, entry.why)
    return points | given

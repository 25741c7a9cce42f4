"""From a name or a TOML file to a `Ruleset`."""

import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from popcheck.model import Board, InputError
from popcheck.model.errors import name_key, nearest_hint, resolve_name
from popcheck.spec.catalogue import FOLDER, catalogue
from popcheck.spec.files.source import Source, full_answer, tidy
from popcheck.spec.judgements import Judgement, read_judgement, read_notes
from popcheck.spec.ruleset import NEUTRAL_WORDS, Answer, Clause, Ruleset, Standing, Status
from popcheck.spec.wording import with_words

Table: TypeAlias = dict[str, Any]
"""A part of a file that has the shape in `schema.py`, less the keys that were left out."""
RULESET_FORMAT = 1
GAMES = FOLDER / "games"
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
        return GAMES / f"{bundled}.toml"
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


def _contents(source: Source) -> Table:
    if source.path.parent == GAMES and source.path.stem in BUNDLED:
        # Checking the shape would double a quick command's time, so a test does it for these.
        file: Table = _tidied(tomllib.loads(source.text))
        return file | {"questions": {q: full_answer(a) for q, a in file["questions"].items()}}
    from popcheck.spec.schema import RulesetFile, parse

    return parse(source, RulesetFile, RULESET_FORMAT).model_dump(exclude_unset=True)


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidied(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_tidied, value))
    return tidy(value) if isinstance(value, str) else value


def _load(path: Path, children: tuple[str, ...]) -> Ruleset:
    source = Source.read(path)
    file = _contents(source)
    base = _base_of(file.get("extends"), source, (*children, os.path.realpath(path)))
    size, name = file.get("board", {}), file.get("name", path.stem)
    with source.at("board"):
        board = replace(base.board, **size)
    own = _clauses(file.get("clauses", []), source)
    clauses = {clause.id: clause for clause in base.clauses} | own
    answered, judged = _answers(file.get("questions", {}), source, list(clauses))
    answers = {**base.answers, **answered}
    words = with_words({**base.words, **base.word_forms}, file.get("words", {}))
    # A note is on one wording, and lapses when its clause is replaced.
    notes = [note for note in base.notes if own.keys().isdisjoint(note.at)]
    _check_claims(list(own.values()), source, answers)
    return Ruleset(
        name,
        file.get("title") or name,
        {key: words[key] for key in NEUTRAL_WORDS},
        board,
        tuple(clauses.values()),
        answers,
        _points(file.get("points", {}), source, base, size),
        (*base._files, path),
        word_forms={key: word for key, word in words.items() if key not in NEUTRAL_WORDS},
        judgements={**base.judgements, **judged},
        notes=(*notes, *read_notes(file.get("notes", []), source, list(clauses))),
    )


def _base_of(extends: str | None, source: Source, chain: tuple[str, ...]) -> Ruleset:
    if extends is None:
        return blank_ruleset()
    with source.at("extends"):
        parent = locate(extends.strip(), source.path.parent)
        if os.path.realpath(parent) in chain:
            raise InputError(f"the ruleset extends itself, by way of {parent}")
        if len(chain) > MAX_EXTENDS:
            raise InputError(f"more than {MAX_EXTENDS} rulesets extend one another")
        if not os.path.isfile(parent):
            raise InputError(f"there is no file {parent}")
    return _load(parent, chain)


def _clauses(entries: list[Table], source: Source) -> dict[str, Clause]:
    clauses: dict[str, Clause] = {}
    for index, entry in enumerate(entries):
        if entry["id"] in clauses:
            raise source.error(("clauses", index, "id"), f"'{entry['id']}' is used twice")
        clauses[entry["id"]] = _clause(dict(entry), source, index)
    return clauses


def _clause(fields: Table, source: Source, index: int) -> Clause:
    for key in ("states", "implies", "opens"):
        with source.at("clauses", index, key):
            names = fields.get(key, ())
            topics = (resolve_name(name, catalogue().topics, "question") for name in names)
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


def _answers(
    entries: Table, source: Source, clause_ids: list[str]
) -> tuple[dict[str, Answer], dict[str, Judgement]]:
    answers: dict[str, Answer] = {}
    judgements: dict[str, Judgement] = {}
    for name, entry in entries.items():
        with source.at("questions", name):
            question = catalogue().question(name)
            if question in answers:
                raise InputError(f"{question} is answered twice")
            cited = entry.get("clause", "")
            clause = cited and resolve_name(cited, clause_ids, "clause")
            answers[question] = _answer(question, entry, clause)
            judgements[question] = read_judgement(entry, answers[question].admits, clause_ids)
    return answers, judgements


def _answer(question: str, entry: Table, clause: str) -> Answer:
    book = catalogue()
    admits = tuple(dict.fromkeys(book.reading(question, name) for name in entry.get("admits", ())))
    default = book.reading(question, entry["default"]) if "default" in entry else None
    status: Status = entry.get("status") or (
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
    return Answer(status, default or admits[0], admits, entry.get("why", ""), clause)


def _points(
    entries: Table, source: Source, base: Ruleset, size: dict[str, int]
) -> dict[str, Standing]:
    point_of = {"track": "track-length", "lane": "lane-length", "pieces": "piece-count"}
    points = {**base.points, **{point_of[key]: Standing("stated") for key in size}}
    given: dict[str, Standing] = {}
    for name, entry in entries.items():
        with source.at("points", name):
            point = resolve_name(name, catalogue().points, "point")
            if point in given:
                raise InputError(f"{point} is given twice")
            given[point] = Standing(**entry)
    return points | given

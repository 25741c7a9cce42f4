"""The shape of the TOML files that users write. Pydantic is slow to load, so import this late."""

from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from popcheck.model.errors import name_key, nearest_hint
from popcheck.spec.catalogue import catalogue
from popcheck.spec.files.source import Source, full_answer, tidy
from popcheck.spec.files.text import check_format, parse_toml
from popcheck.spec.files.toml_text import Key
from popcheck.spec.judgements import Kind


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(tidy), Field(max_length=4000)]
Name = Annotated[str, BeforeValidator(tidy), Field(min_length=1, max_length=200)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class Words(Strict):
    yard: Name | None = None
    start: Name | None = None
    track: Name | None = None
    lane: Name | None = None
    space: Name | None = None
    piece: Name | None = None
    pop: Name | None = None
    yards: Name | None = None
    starts: Name | None = None
    spaces: Name | None = None
    pieces: Name | None = None
    pops: Name | None = None
    popped: Name | None = None
    popping: Name | None = None


class Size(Strict):
    track: int | None = None
    lane: int | None = None
    pieces: int | None = None


class ClauseEntry(Strict):
    id: Name
    says: Text
    section: Annotated[str, BeforeValidator(tidy), Field(max_length=200)] = ""
    sentence: Annotated[int, Field(ge=1)] | None = None
    fingerprint: Text = ""
    states: list[Name] = []
    implies: list[Name] = []
    opens: list[Name] = []


class QuestionEntry(Strict):
    status: Annotated[
        Literal["stated", "inferred", "open", "assumed"] | None, BeforeValidator(_lower)
    ] = None
    default: Name | None = None
    admits: Annotated[list[Name], Field(min_length=1)] | None = None
    clause: Text = ""
    why: Text = ""
    kind: Annotated[Kind | None, BeforeValidator(_lower)] = None
    at: list[Name] = []
    problem: Text = ""
    natural: dict[str, Text] = {}
    strained: dict[str, Text] = {}


class NoteEntry(Strict):
    at: Annotated[list[Name], Field(min_length=1)]
    problem: Text
    fix: Text = ""


class PointEntry(Strict):
    status: Annotated[Literal["stated", "inferred", "assumed", "harmless"], BeforeValidator(_lower)]
    why: Text = ""


class RulesetFile(Strict):
    format: int
    name: Name | None = None
    title: Name | None = None
    extends: str | None = None
    words: Words | None = None
    board: Size | None = None
    clauses: list[ClauseEntry] = []
    questions: dict[str, Annotated[QuestionEntry, BeforeValidator(full_answer)]] = {}
    points: dict[str, PointEntry] = {}
    notes: list[NoteEntry] = []


class DecisionsFile(Strict):
    format: int
    ruleset: Name | None = None
    decisions: dict[str, Name] = {}


Model = TypeVar("Model", bound=Strict)
_PROBLEMS = {
    "missing": "this key is required",
    "model_type": "should be a table of keys",
    "dict_type": "should be a table of keys",
    "list_type": "should be a list, in [brackets]",
    "string_type": "should be text, in quotes",
    "int_type": "should be a whole number, without quotes",
    "literal_error": "should be {expected}",
    "greater_than_equal": "should be at least {ge}",
    "too_short": "cannot be empty",
    "string_too_short": "cannot be empty",
    "too_long": "longer than the limit of {max_length} characters",
    "string_too_long": "longer than the limit of {max_length} characters",
}


def parse(source: Source, model: type[Model], newest_format: int) -> Model:
    data = parse_toml(source.text, source.path)
    misspelt = "format" not in data and any(name_key(key)[:4] == "form" for key in data)
    if not misspelt:
        check_format(data.get("format"), newest_format, source.path)
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        error = min(invalid.errors(), key=lambda e: e["type"] != "extra_forbidden")
    key = error["loc"]
    if error["type"] == "extra_forbidden":
        raise source.error(key, _unknown_key(model, key))
    problem = _PROBLEMS.get(error["type"])
    raise source.error(key, problem.format(**error.get("ctx", {})) if problem else error["msg"])


def _unknown_key(model: type[Strict], key: Key) -> str:
    name = str(key[-1])
    valid = _keys_at(model, key[:-1])
    if name_key(name) in map(name_key, catalogue().questions):
        for table in ("questions", "decisions", "readings"):
            if table in model.model_fields:
                return f"unknown key here. A question belongs under [{table}]."
    if name in model.model_fields:
        return "unknown key here. It belongs at the top, before any [table]."
    if len(key) == 1 and name in ("ruleset", "decisions") and model is RulesetFile:
        return "unknown key in a ruleset. Is this a decisions file? Give it with --decisions."
    if len(key) == 1 and name in RulesetFile.model_fields:
        return f"unknown key here. Is this a ruleset? Valid: {', '.join(valid)}."
    return f"unknown key. {nearest_hint(name, valid)}"


def _keys_at(model: type[Strict], key: Key) -> list[str]:
    for part in key:
        if isinstance(part, str) and part in model.model_fields:
            model = _model_inside(model.model_fields[part].annotation) or model
    return list(model.model_fields)


def _model_inside(annotation: Any) -> type[Strict] | None:
    if isinstance(annotation, type) and issubclass(annotation, Strict):
        return annotation
    return next(filter(None, map(_model_inside, get_args(annotation))), None)

"""What the exports to other model checkers share: their heading, and C-like expressions."""

import json
from collections.abc import Iterable, Sequence

from popcheck.model.terms.program import ARITHMETIC, Ref, Syntax, flatten
from popcheck.model.terms.values import Num
from popcheck.spec.setup import Setup

EXPRESSIONS: Syntax = {**ARITHMETIC, "not": lambda operands: f"(!{operands[0]})"}


def constant(value: int) -> str:
    return f"({value})" if value < 0 else str(value).lower()


def spelt_out(
    roots: Iterable[Num], syntax: Syntax, longest: int
) -> tuple[dict[str, str], list[str]]:
    """Named parts in order, and the roots. Only a part of more than `longest` letters is named."""
    program, named, texts = flatten(roots), dict[str, str](), list[str]()

    def text_of(operand: Ref | int) -> str:
        return texts[operand.line] if isinstance(operand, Ref) else constant(operand)

    for line in program.instructions:
        texts.append(line.name or syntax[line.op]([*map(text_of, line.operands)]))
        if len(texts[-1]) > longest:
            name = f"t{len(named)}"
            named[name], texts[-1] = texts[-1], name
    return named, [*map(text_of, program.outputs)]


def comments(lines: Sequence[str]) -> list[str]:
    return [f"// {line}".rstrip() for line in lines]


def heading(setup: Setup) -> list[str]:
    """Comments that say which game this is."""
    ruleset, game, house = setup.ruleset, setup.game(), setup.house_rules
    # As JSON strings, a ruleset's words can neither end their line nor join it to the next.
    lines = [f"Written by popcheck from {json.dumps(ruleset.name)}, {json.dumps(ruleset.title)}."]
    lines.append(f"{game.board}.")
    if "track-length" in setup.assumptions:
        lines.append("The track's length is an assumption.")
    lines += ["", "Readings:"]
    lines += [f"  {q}={r}{' (house rule)' * (q in house)}" for q, r in game.readings.items()]
    return comments([*lines, ""])

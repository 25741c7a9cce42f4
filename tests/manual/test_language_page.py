"""The tables in docs/language.md are current. Run this file as a script to renew them."""

from pathlib import Path

from popcheck.model.language.hooks import CLAIMS, HOOKS
from popcheck.model.language.vocabulary import ATTRIBUTES, FUNCTIONS, NAMES, Kind, Known

PAGE = Path(__file__).parents[2] / "docs" / "language.md"
BEGIN = "<!-- Written by: python tests/manual/test_language_page.py -->\n"
END = "<!-- End of the written tables. -->\n"
KEYS = {name: hook for name, hook in HOOKS.items() if hook.for_users}
KINDS = {Kind.TRUTH: "truth", Kind.NUMBER: "number", Kind.PIECES: "pieces", Kind.PIECE: "piece"}
KINDS |= {Kind.NUMBERS: "numbers", Kind.PATH: "path", Kind.RULE: "'rule'"}


def table(head, rows):
    return [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows)]


def seen_by(needs):
    """The keys that can use a word, as runs of neighbours."""
    runs, names = [], list(KEYS)
    for index, name in enumerate(names):
        if needs in KEYS[name].sees:
            if runs and runs[-1][-1] == names[index - 1]:
                runs[-1].append(name)
            else:
                runs.append([name])
    spans = (f"`{r[0]}` on" if r[-1] == names[-1] else f"`{r[0]}` to `{r[-1]}`" for r in runs)
    return ", ".join(
        f"`{run[0]}`" if len(run) == 1 else span for run, span in zip(runs, spans, strict=True)
    )


def tables():
    lines = table(
        ["Key", "Value", "Meaning"], ([f"`{n}`", KINDS[h.kind], h.meaning] for n, h in KEYS.items())
    )
    calls = {f"{n}({', '.join(KINDS[k] for k in w.takes)})": w for n, w in FUNCTIONS.items()}
    words = sorted({**NAMES, **calls}.items(), key=lambda item: item[1].needs.value)
    rows, last = [], None
    for name, word in words:
        if (where := seen_by(word.needs)) and name not in ("true", "false"):
            rows.append(
                [
                    f"`{name}`",
                    KINDS[word.kind],
                    word.meaning,
                    where if where != last else "as above",
                ]
            )
            last = where
    lines += [
        "",
        "## The words",
        "",
        *table(["Word", "Value", "Meaning", "Keys that see it"], rows),
    ]
    facts = ([f"`piece.{name}`", word.meaning] for name, word in ATTRIBUTES.items())
    return "\n".join([*lines, "", *table(["Of a piece", "Meaning"], facts), ""])


def renewed(page):
    return page[: page.index(BEGIN)] + BEGIN + tables() + page[page.index(END) :]


def test_the_page_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == renewed(page), "renew it with: python tests/manual/test_language_page.py"


def test_a_claim_about_steps_sees_what_a_counter_does():
    assert CLAIMS["step"].sees == HOOKS["next"].sees
    assert Known.POP not in CLAIMS["position"].sees


if __name__ == "__main__":
    PAGE.write_text(renewed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")

"""How the time and memory of reading a ruleset and a rulebook grow, beside merely parsing them.

    python benchmarks/file_growth.py [--scales 1,10] [--runs 5]

The usual size is that of the bundled games: 20 sentences, and a clause for each. The text is made
of random words. Time is the least CPU time of the runs, in one process, and memory is the peak that
`tracemalloc` sees in a further run; ours is never below the 1 MiB that a file may fill.
The ruleset's peer is `tomllib`, which checks nothing. The rulebook's is `difflib`, aligning its
words with those of a copy that lacks the last sentence.
"""

import argparse
import difflib
import time
import tomllib
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from random import Random
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from textwrap import fill

import tomlkit

from popcheck.spec import load_ruleset
from popcheck.spec.rulebook import Sentence, match_rulebook

USUAL_SENTENCES, IN_A_SECTION, WORDS_IN_A_SENTENCE, VOCABULARY = 20, 5, 20, 300


def made_up_sentences(amount: int) -> list[Sentence]:
    random = Random(0)
    words = ["".join(random.choices(ascii_lowercase, k=5)) for _ in range(VOCABULARY)]
    return [
        Sentence(
            f"PART {index // IN_A_SECTION + 1}",
            index % IN_A_SECTION + 1,
            " ".join(random.choices(words, k=WORDS_IN_A_SENTENCE)).capitalize() + ".",
        )
        for index in range(amount)
    ]


def rulebook_text(sentences: list[Sentence]) -> str:
    return "".join(f"\n{s.section}\n" * (s.number == 1) + f"{fill(s.text)}\n" for s in sentences)


def ruleset_text(sentences: list[Sentence]) -> str:
    clauses = [
        {
            "id": f"C{index}",
            "section": sentence.section,
            "sentence": sentence.number,
            "fingerprint": sentence.fingerprint,
            "says": sentence.text,
            "states": ["movement"],
            "opens": ["lane-jump"],
        }
        for index, sentence in enumerate(sentences)
    ]
    return tomlkit.dumps({"format": 1, "clauses": clauses})


def cost(job: Callable[[], object], runs: int) -> str:
    """CPU milliseconds and peak megabytes, as two cells."""
    seconds = []
    for _ in range(runs):
        started = time.process_time()
        job()
        seconds.append(time.process_time() - started)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{min(seconds) * 1000:.1f} | {peak / 2**20:.2f}"


def measure(folder: Path, scale: int, runs: int) -> None:
    sentences = made_up_sentences(USUAL_SENTENCES * scale)
    toml, book = folder / "game.toml", folder / "rules.txt"
    toml.write_text(ruleset_text(sentences))
    book.write_text(rulebook_text(sentences))
    ruleset, earlier = load_ruleset(toml), rulebook_text(sentences[:-1]).split()
    match = match_rulebook(ruleset, book)
    if match.changed or match.missing or match.uncovered:
        raise SystemExit("the rulebook does not match its ruleset")

    def align() -> object:
        return difflib.SequenceMatcher(None, earlier, book.read_text().split()).get_opcodes()

    for kind, path, ours, peer_name, peer in (
        (
            "ruleset",
            toml,
            lambda: load_ruleset(toml),
            "tomllib",
            lambda: tomllib.loads(toml.read_text()),
        ),
        ("rulebook", book, lambda: match_rulebook(ruleset, book), "difflib", align),
    ):
        size = f"{len(sentences):,} | {path.stat().st_size / 1000:.0f}"
        print(f"| {kind} | {size} | {cost(ours, runs)} | {peer_name} | {cost(peer, runs)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--scales", default="1,10", help="multiples of the usual size, up to 150")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| file | sentences | kB | popcheck CPU ms | MB | peer | CPU ms | MB |")
    print("| --- | ---: | ---: | ---: | ---: | --- | ---: | ---: |")
    with TemporaryDirectory() as folder:
        for scale in map(int, options.scales.split(",")):
            measure(Path(folder), scale, options.runs)


if __name__ == "__main__":
    main()

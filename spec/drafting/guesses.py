"""Guesses at what a draft says. They only fill in a form, and a wrong one costs more than none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from popcheck.model import Board, InputError
from popcheck.model.errors import name_key
from popcheck.spec.drafting.accounts import Account, unsaid
from popcheck.spec.editing import box_rules, table
from popcheck.spec.editing.cues import Cues, parts_left_out, sizes_in, text_for_cues
from popcheck.spec.rulebook import Sentence
from popcheck.spec.setup import Setup

_SIZES = {"piece-count": "pieces", "track-length": "track"}


def guess_accounts(setup: Setup, sentences: Sequence[Sentence]) -> dict[str, Account]:
    """For each bundled topic. `setup` gives the draft's words."""
    words, corners = setup.ruleset.words, setup.size.corners
    cues, patterns = Cues(" ".join(it.text for it in sentences), words), table("cues")
    texts = {sentence: text_for_cues(sentence) for sentence in sentences}

    keyed = {sentence: name_key(sentence.text) for sentence in sentences}

    def fitting(wanted: Sequence[Sequence[str]]) -> tuple[Sentence, ...]:
        return tuple(sentence for sentence, text in texts.items() if cues.fit(wanted, text))

    def stated(key: str, found: tuple[Sentence, ...]) -> Account:
        is_vague = bool(found and parts_left_out(words, key, sentences))
        return Account("stated", key.partition("=")[2], found, is_vague)

    def candidates(topic: str) -> Iterator[Account]:
        yield from _in_our_own_words(setup, topic, keyed)
        for reading, wanted in patterns["readings"].get(topic, {}).items():
            yield stated(f"{topic}={reading}", fitting(wanted))
        found = fitting(patterns["points"].get(topic, ()))
        if topic in _SIZES:
            # Our sentence has the board's number, so theirs has to give a board.
            found = tuple(it for it in found if _resized(setup, setup.size, topic, it))
        elif topic == "players":
            most = {it: max(sizes_in(words, topic, it), default=0) for it in found}
            yield Account("otherwise", "", tuple(it for it in found if most[it] > corners))
        yield stated(topic, found)
        yield Account("otherwise", "", fitting(patterns["otherwise"].get(topic, ())))
        yield Account("unclear", "", fitting(patterns["hints"].get(topic, ())))

    def account(topic: str) -> Account:
        found = next((it for it in candidates(topic) if it.sentences), None)
        return found or unsaid(topic)

    topics = (it for it in setup.rules.topics if it not in dict(setup.rules.additions.questions))
    accounts = {topic: account(topic) for topic in topics}
    # A text that we can read, and that has no word of an extra pop, should not gain one.
    is_unhinted = not accounts["bonus"].sentences and not fitting(patterns["subjects"]["bonus"])
    if is_unhinted and accounts["entry-face"].sentences:
        accounts["bonus"] = Account("silent", "none")
    return accounts


def guess_board(setup: Setup, accounts: dict[str, Account], sentences: Sequence[Sentence]) -> Board:
    """The setup's board, with the sizes that the text seems to give."""
    board = setup.size
    for point in _SIZES:
        for sentence in accounts[point].sentences[:1]:
            board = _resized(setup, board, point, sentence) or board
    lanes = (n for it in sentences for n in sizes_in(setup.ruleset.words, "lane-length", it))
    return replace(board, lane=next((n for n in lanes if n >= board.pieces), board.lane))


def _resized(setup: Setup, board: Board, point: str, sentence: Sentence) -> Board | None:
    """With the size that a sentence gives, if a board can have it."""
    for number in sizes_in(setup.ruleset.words, point, sentence):
        lane = {"lane": max(number, board.lane)} if point == "piece-count" else {}
        try:
            return replace(board, **{_SIZES[point]: number}, **lane)  # type: ignore[arg-type]
        except InputError:
            continue
    return None


def _in_our_own_words(setup: Setup, topic: str, keyed: dict[Sentence, str]) -> Iterator[Account]:
    """A draft that an earlier rewrite has been through holds sentences whose meaning is known."""
    for reading, wordings in box_rules.every_wording(setup, topic).items():
        for text in wordings:
            keys = [name_key(part) for part in box_rules.parts_of(text)]
            found = tuple(it for it, key in keyed.items() if key in keys)
            if {keyed[it] for it in found} == set(keys):
                yield Account("stated", reading, found)

"""Bringing a ruleset in step with its draft. Whatever that changes is left unconfirmed."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from popcheck.model.board import SIZES
from popcheck.spec.answers import VAGUE
from popcheck.spec.drafting.accounts import Account, account_of, interview, unsaid
from popcheck.spec.drafting.editor import NEW_RULESET, RulesetEditor
from popcheck.spec.drafting.guesses import guess_accounts, guess_board
from popcheck.spec.editing import box_rules
from popcheck.spec.editing.cues import words_used
from popcheck.spec.rulebook import RulebookMatch, Sentence, match_rulebook, rules_in
from popcheck.spec.rulebook.matching import has_another_number
from popcheck.spec.ruleset import Ruleset
from popcheck.spec.setup import Setup

_LIKENESS_OF_AN_EDIT = 0.6


class Files(NamedTuple):
    draft: Path
    ruleset: Path
    decisions: Path

    @classmethod
    def beside(cls, draft: Path) -> "Files":
        names = (f"{draft.stem}.toml", f"{draft.stem}-decisions.toml")
        return cls(draft, *(draft.parent / name for name in names))


def match_of(ruleset: Ruleset, draft: Path) -> RulebookMatch:
    return match_rulebook(ruleset, draft, new_headings=True)


def guessed_ruleset(draft: Path, path: Path) -> str:
    """The text of a new ruleset, to be saved at `path`, that holds our guesses."""
    editor, (title, sentences) = RulesetEditor(path, NEW_RULESET), rules_in(draft)
    editor.set_name(draft.stem)
    editor.set_title(title or draft.stem)
    for name, word in words_used(" ".join(it.text for it in sentences)).items():
        editor.set_word(name, word)
    blank = _setup(editor.ruleset())
    accounts = guess_accounts(blank, sentences)
    board = guess_board(blank, accounts, sentences)
    for size in (size for size in SIZES if getattr(board, size) != getattr(blank.size, size)):
        editor.set_size(size, getattr(board, size))
    names = {sentence: editor.add_clause(sentence) for sentence in sentences}
    for topic, account in accounts.items():
        if account != Account("silent"):
            record(editor, topic, account, map(names.__getitem__, account.sentences))
    infer(editor)
    ruleset = editor.ruleset()
    editor.set_unconfirmed(interview(_setup(ruleset), match_of(ruleset, draft)))
    return editor.text


def record(
    editor: RulesetEditor, topic: str, account: Account, clauses: Iterable[str], why: str = ""
) -> None:
    if account.standing in ("stated", "unclear"):
        add_marks(editor, topic, account.reading)
    why = VAGUE if account.is_vague else why
    editor.record(topic, account.standing, account.reading, list(clauses), why)


def infer(editor: RulesetEditor) -> None:
    """Guess what the text's rules presuppose, as a blockade does that pieces share a space.

    The default on such a question would deny the rule that needs it.
    """
    setup = _setup(ruleset := editor.ruleset())
    for topic in filter(box_rules.hinted_reading, ruleset.answers):
        is_absent = setup.answer(topic) == box_rules.absent_reading(topic)
        if is_absent or box_rules.can_arise(setup, topic):
            continue
        clauses = [it.id for it in ruleset.clauses_on(topic)]
        for question, reading in next(box_rules.enablers(setup, topic), {}).items():
            if clauses and account_of(setup, None, question).standing == "silent":
                record(editor, question, Account("stated", reading, is_vague=True), clauses)
                editor.set_unconfirmed([*editor.ruleset().unconfirmed, question])


def add_marks(editor: RulesetEditor, topic: str, reading: str = "") -> None:
    """A reading that is about marked cells needs some, which the designer can then move."""
    rules = editor.before.rules
    sources = (it for it in rules.sources if it.topic == topic and reading in ("", it.reading))
    if needed := {name for source in sources for name in rules.marks_in(source.formula)}:
        board = editor.ruleset().board
        for name in sorted(needed - {name for name, cells in board.marks if cells}):
            editor.set_mark(name, [board.stretch // 2])


def follow(editor: RulesetEditor, draft: Path) -> None:
    """Take in the sentences that are new, changed or gone."""
    before = editor.before
    match, setup = match_of(before, draft), _setup(before)
    clauses = {clause.id: clause for clause in before.clauses}

    def is_an_edit(name: str) -> bool:
        likeness = SequenceMatcher(None, clauses[name].says, match.sentences[name].shown).ratio()
        return likeness >= _LIKENESS_OF_AN_EDIT

    edited = [name for name in match.changed if is_an_edit(name)]
    gone = [name for name in (*match.missing, *match.changed) if name not in edited]
    names = {it: name for name, it in match.sentences.items() if name not in gone}
    unseen = set(match.uncovered)
    # Their own words stand, so their answers do too, until the rest is confirmed.
    widened = [name for name, it in match.sentences.items() if it in unseen]
    fresh = [it for it in match.uncovered if it not in names]
    fresh += (match.sentences[name] for name in match.changed)
    if not fresh and not gone and not widened:
        return
    for name, sentence in match.sentences.items():
        if has_another_number(clauses[name], sentence):
            editor.move_clause(name, sentence)
    for name in (*edited, *widened):
        editor.move_clause(name, match.sentences[name])
        editor.set_no_rule(name, False)
    for name in gone:
        editor.remove_clause(name)
    names |= {it: editor.add_clause(it) for it in dict.fromkeys(fresh) if it not in names}
    guesses = guess_accounts(setup, list(dict.fromkeys(fresh)))
    touched = {topic for name in (*edited, *gone) for topic in clauses[name].topics}
    touched |= {topic for topic, guess in guesses.items() if guess.sentences}
    touched &= setup.rules.topics.keys()
    for topic in (topic for topic in guesses if topic in touched):
        was = account_of(setup, match, topic)
        kept = [it for it in was.sentences if it not in fresh or names[it] in edited]
        now = _revised(topic, was._replace(sentences=tuple(kept)), guesses[topic], fresh)
        why = (
            f"The earlier text said {was.reading}." if was.reading not in ("", now.reading) else ""
        )
        record(editor, topic, now, map(names.__getitem__, now.sentences), why)
    touched |= {topic for name in widened for topic in clauses[name].topics}
    editor.set_unconfirmed(
        [*before.unconfirmed, *(it for it in setup.rules.topics if it in touched)]
    )


def _revised(topic: str, was: Account, guess: Account, fresh: list[Sentence]) -> Account:
    """An answer stands while a sentence that it rests on does, unless new words give another."""
    if not guess.sentences:
        return was if was.sentences else unsaid(topic)
    both = tuple(dict.fromkeys((*was.sentences, *guess.sentences)))
    if was[:2] == guess[:2]:
        return was._replace(sentences=both)
    is_disputed = was.reading and any(it not in fresh for it in was.sentences)
    return Account("unclear", "", both) if is_disputed else guess


def _setup(ruleset: Ruleset) -> Setup:
    return Setup(ruleset, ruleset.board)

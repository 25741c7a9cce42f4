"""The interview: what the page shows of each question and sentence, and what an answer changes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from popcheck.model import Game, InputError
from popcheck.model.board import SIZES
from popcheck.model.errors import name_key
from popcheck.model.language.hooks import HOOKS
from popcheck.model.rules.catalogue import BUNDLED_MARKS
from popcheck.reports.designer.guesses import tell_account
from popcheck.reports.designer.narration import Picture
from popcheck.reports.review.work import SavedWork, Snapshot
from popcheck.spec.drafting.accounts import Account, account_of, by_consequence, interview, unsaid
from popcheck.spec.drafting.editor import REMAINDER, RulesetEditor
from popcheck.spec.drafting.following import infer, record
from popcheck.spec.editing import box_rules, table
from popcheck.spec.editing.cues import fitting, sentences_near
from popcheck.spec.editing.revisions import spelling_out
from popcheck.spec.rulebook import Sentence
from popcheck.spec.ruleset import Clause
from popcheck.spec.setup import Setup

UNCLEAR, UNSAID, STATED, OTHER = "?", "-", "=", "+"
"""The answers that are not a reading. A reading's name has a letter or a digit."""
SIZE_LABELS = {
    "track": "{space}s round the {track}",
    "lane": "{space}s in each {lane}",
    "pieces": "{piece}s for each player",
    "corners": "most players",
    "die": "faces of the die",
}
WORD_LABELS = {
    "piece": "a playing piece",
    "yard": "where pieces wait",
    "start": "where they come out",
    "track": "the way round",
    "space": "one place on it",
    "lane": "where they finish",
    "goal": "the last place, if all finish on one",
    "pop": "using the die",
}
_KEYS_ON_OFFER = (
    *("again", "end_turn", "forfeit", "retry", "bar", "bar_landing", "first", "last", "optional"),
    *("move_to", "may_move_to", "jump_to", "may_jump_to", "bonus_steps", "send_back", "spare"),
    *("share", "send_to", "entry_face", "win"),
)
_MOST_LOOSE_SENTENCES, _MOST_NEAR_SENTENCES = 60, 2
Change = Callable[[RulesetEditor], None]


class HalfAnsweredError(InputError):
    """An answer and its sentence can be given in either order. This asks for the other."""


class Card(NamedTuple):
    topic: str
    ask: str
    account: Account
    told: str
    is_confirmed: bool
    near: Sequence[Sentence]
    """Where we found nothing, the sentences in which we may have missed it."""
    to_be_added: str
    """What a rewrite says on it, if the text does not."""

    @property
    def needs_a_look(self) -> bool:
        return not self.is_confirmed and (bool(self.near) or self.account.standing == "unclear")

    @property
    def answer(self) -> str:
        return _answer_in(self.account)


def _answer_in(account: Account) -> str:
    answers = {"stated": account.reading or STATED, "unclear": UNCLEAR, "otherwise": OTHER}
    return answers.get(account.standing, UNSAID)


class Loose(NamedTuple):
    """A sentence that no bundled question covers."""

    clause: Clause
    text: str
    formulas: dict[str, str]
    topics: Sequence[str] = ()
    """Those that it may be about."""
    is_rule_like: bool = False

    @property
    def is_a_remainder(self) -> bool:
        return self.clause.id.endswith(REMAINDER)


def options_for(setup: Setup, topic: str) -> dict[str, str]:
    """The answers that say something, each with its sentence."""
    if topic in setup.rules.points or box_rules.is_own(setup, topic):
        return {
            STATED if topic in setup.rules.points else setup.answer(topic): box_rules.printed(
                setup, topic
            )
        }
    readings = setup.rules.questions[topic].readings
    return {
        it: box_rules.wording_of(setup.with_overrides({topic: it}), topic)[1] for it in readings
    }


def distinct(options: Mapping[str, str], kept: str) -> dict[str, str]:
    """Of readings that come to the same here, only the first, or the one to be `kept`."""
    first = {text: it for it, text in [*options.items()][::-1]}
    first |= {options[kept]: kept} if kept in options else {}
    return {it: text for it, text in options.items() if first[text] == it}


def page(now: Snapshot, at: str) -> dict[str, Any]:
    setup, match = now.as_written, now.match
    asked = interview(setup, match)
    unconfirmed = [topic for topic in asked if topic in setup.ruleset.unconfirmed]
    near, rules, loose = _near(now), _rules(now), list(_loose(now))
    unmodelled = [
        it.clause.id
        for it in loose
        if not setup.ruleset.is_modelled(it.clause) and not it.is_a_remainder
    ]
    unknown = {match.sentences[it] for it in unmodelled}
    # An optional rule is asked about after all, if a sentence that nothing covers may hold it.
    suspected = [
        topic
        for topic, some in near.items()
        if topic not in asked and box_rules.is_a_variant(topic) and unknown.intersection(some)
    ]
    rule_like = fitting(setup.ruleset.words, table("cues")["rule_like"], rules)

    def card(topic: str) -> Card:
        account = asked.get(topic) or account_of(setup, match, topic)
        added = box_rules.printed(now.setup, topic) if account.standing == "silent" else ""
        return Card(
            topic,
            setup.ask(topic),
            account,
            tell_account(setup, topic, account),
            topic not in (*unconfirmed, *suspected),
            () if account.sentences else near.get(topic, [])[:_MOST_NEAR_SENTENCES],
            spelling_out(now.setup, topic, rules) if account.is_vague else added,
        )

    ours = [it for it in by_consequence(setup) if it not in dict(setup.rules.additions.questions)]
    at = at if at in setup.rules.topics else ""
    cards = {it: card(it) for it in (*ours, *asked, at) if it}
    unanswered = [it for it in ours if it in asked and not asked[it].sentences]

    def with_topics(loose: Loose) -> Loose:
        sentence = match.sentences[loose.clause.id]
        topics = [it for it in ours if sentence in near.get(it, ())]
        # A sentence that we missed most likely answers a question that seems unanswered.
        topics.sort(key=lambda it: it not in unanswered)
        is_rule_like = sentence in rule_like or any(it in suspected for it in topics)
        return loose._replace(topics=topics, is_rule_like=is_rule_like and sentence in unknown)

    game, shown = setup.game(setup.board_for(setup.size.corners)), [*suspected, *asked]
    marks = dict(setup.size.marks)
    return {
        "at": cards.get(at),
        "cards": [cards[it] for it in shown],
        "topics": [it for it in setup.rules.topics if it in ours],
        "unasked": [cards[it] for it in ours if it not in shown and it in setup.rules.questions],
        "unconfirmed": unconfirmed,
        "options": {it: distinct(options_for(setup, it), cards[it].answer) for it in cards},
        "unsaid": lambda topic: tell_account(setup, topic, unsaid(topic)),
        "sentences": [(it, _clauses_of(now, it)) for it in match.in_order],
        "loose": [*map(with_topics, loose[:_MOST_LOOSE_SENTENCES])],
        "unmodelled": unmodelled,
        "more_loose": max(len(loose) - _MOST_LOOSE_SENTENCES, 0),
        "keys": {key: setup.say(HOOKS[key].meaning.replace("`", "")) for key in _KEYS_ON_OFFER},
        "picture": opening_picture(game),
        "sizes": {name: setup.say(SIZE_LABELS[name]) for name in SIZES},
        "words": {name: (label, setup.say(f"{{{name}}}")) for name, label in WORD_LABELS.items()},
        "marks": {name: marks.get(name, ()) for name in dict.fromkeys((*marks, *BUNDLED_MARKS))},
    }


def opening_picture(game: Game) -> Picture:
    return Picture(game, game.opening(), f"The {game.board.size}, as a game begins.")


def _near(now: Snapshot) -> dict[str, list[Sentence]]:
    """For an optional rule, those that no answer covers come first."""
    ruleset = now.setup.ruleset
    unknown = {now.match.sentences.get(it.id) for it in ruleset.not_modelled}
    near = sentences_near(ruleset.words, _rules(now))
    return {
        topic: sorted(some, key=lambda it: it not in unknown)
        if box_rules.is_a_variant(topic)
        else some
        for topic, some in near.items()
    }


def _rules(now: Snapshot) -> list[Sentence]:
    return [it for it in now.match.in_order if it not in now.match.outside]


def _clauses_of(now: Snapshot, sentence: Sentence) -> list[Clause]:
    return [it for it in now.setup.ruleset.clauses if now.match.sentences.get(it.id) == sentence]


def _rule_name(clause_id: str) -> str:
    return f"rule-{name_key(clause_id)}"


def _loose(now: Snapshot) -> Iterator[Loose]:
    """Those that still need a word from the designer come first, if there are many."""
    ruleset, own = now.setup.ruleset, dict(now.setup.rules.additions.questions)
    found = []
    for sentence in now.match.in_order:
        clauses = _clauses_of(now, sentence)
        has_a_remainder = any(it.id.endswith(REMAINDER) for it in clauses)
        for clause in (it for it in clauses if it.id.endswith(REMAINDER) == has_a_remainder):
            name = _rule_name(clause.id)
            if clause.no_rule or not ruleset.is_modelled(clause) or name in clause.states:
                formulas = own[name].options[-1][1].formula.expressions if name in own else ()
                found.append(Loose(clause, sentence.shown, dict(formulas)))
    is_long = len(found) > _MOST_LOOSE_SENTENCES
    yield from sorted(found, key=lambda it: is_long and ruleset.is_modelled(it.clause))


def answer(
    work: SavedWork, topic: str, given: str, places: Sequence[str], is_vague: bool = False
) -> None:
    """`places` are the fingerprints of the sentences that bear on the topic.

    With none, a first answer is put down to the nearest sentence, which the page shows.
    """
    now = work.current()
    setup, by_place = now.as_written, {it.fingerprint: it for it in now.match.in_order}
    if topic not in setup.rules.topics or given not in (
        *options_for(setup, topic),
        UNCLEAR,
        UNSAID,
        OTHER,
    ):
        raise InputError("that is no answer to this question")
    if not set(places) <= by_place.keys():
        raise InputError("the draft has changed, and a sentence that you ticked is no longer in it")
    sentences = tuple(it for it in now.match.in_order if it.fingerprint in places)
    was = account_of(setup, now.match, topic)
    if given == UNSAID == _answer_in(was) and sentences:
        raise HalfAnsweredError("one more step: pick what that sentence says.")
    if not sentences and not was.sentences:
        sentences = tuple(_near(now).get(topic, ())[:1])
    account = Account("unclear", "", sentences)
    if given == UNSAID:
        account = unsaid(topic)
    elif not sentences:
        raise HalfAnsweredError("one more step: tick the sentence that says so, under “Your text”.")
    elif given == OTHER:
        account = Account("otherwise", "", sentences)
    elif given != UNCLEAR:
        account = Account("stated", "" if given == STATED else given, sentences, is_vague)
    is_new = account[:2] != was[:2]

    def change(editor: RulesetEditor) -> None:
        names = [
            next((it.id for it in _clauses_of(now, sentence)), None) or editor.add_clause(sentence)
            for sentence in account.sentences
        ]
        if is_new or account != was:
            record(editor, topic, account, names)
        confirm([topic])(editor)
        if box_rules.hinted_reading(topic):
            infer(editor)

    work.edit(change, undecides=topic if is_new and topic in setup.ruleset.answers else "")


def link(work: SavedWork, place: str, setting: str) -> None:
    """Record that one more sentence gives this answer, as `topic=answer`."""
    now, (topic, _, given) = work.current(), setting.partition("=")
    if topic not in now.setup.rules.topics:
        raise InputError("choose what the sentence says")
    account = account_of(now.as_written, now.match, topic)
    agreeing = account.sentences if given in (_answer_in(account), UNCLEAR) else ()
    answer(work, topic, given, [place, *(it.fingerprint for it in agreeing)])


def confirm(topics: Sequence[str]) -> Change:
    return lambda editor: editor.set_unconfirmed(
        it for it in editor.before.unconfirmed if it not in topics
    )


def mark_sentences(names: Sequence[str], no_rule: bool) -> Change:
    def change(editor: RulesetEditor) -> None:
        for clause in editor.before.clauses:
            if clause.id in names and not clause.topics:
                editor.set_no_rule(clause.id, no_rule)

    return change


def give_a_formula(clause: str, key: str, formula: str, when: str) -> Change:
    if key not in _KEYS_ON_OFFER:
        raise InputError("choose what the rule does")
    formulas = {**({"when": when.strip()} if when.strip() else {}), key: formula.strip()}

    def change(editor: RulesetEditor) -> None:
        editor.set_rule(clause, _rule_name(clause), formulas if formula.strip() else {})
        confirm([_rule_name(clause)])(editor)

    return change


def set_up(kind: str, name: str, value: str) -> Change:
    """One field of the board's form."""

    def change(editor: RulesetEditor) -> None:
        if kind == "title":
            editor.set_title(value.strip())
        elif kind == "word" and name in WORD_LABELS:
            editor.set_word(name, value)
        elif kind == "mark":
            editor.set_mark(name, whole_numbers(value))
        elif kind == "size" and name in SIZES and len(numbers := whole_numbers(value)) == 1:
            for size, number in _with_room(editor, name, numbers[0]).items():
                editor.set_size(size, number)
        else:
            raise InputError("give one whole number")

    return change


def whole_numbers(text: str) -> list[int]:
    if not re.fullmatch(r"(?:[\s,]*\d{1,4}\b)*[\s,]*", text, re.ASCII):
        raise InputError(f"'{text[:40]}' should be whole numbers, with commas between them")
    return list(map(int, re.findall(r"\d+", text)))


def _with_room(editor: RulesetEditor, name: str, number: int) -> dict[str, int]:
    """A size, with any other that has to follow it."""
    board = editor.before.board
    if name == "corners" and number:
        return {name: number, "track": max(round(board.track / number), 1) * number}
    if name == "pieces" and number > board.lane:
        return {name: number, "lane": number}
    return {name: number}

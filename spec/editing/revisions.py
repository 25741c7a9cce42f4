"""What to strike from a draft and add to it, so that it states the rules in force.

A sentence is struck only if all that it stated is said again. Where that cannot be made sure of,
it stays, and the plan names the problem.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from typing import NamedTuple

from popcheck.model.errors import name_key
from popcheck.spec.answers import VAGUE
from popcheck.spec.editing import box_rules, table
from popcheck.spec.editing.box_rules import (
    DUTIES,
    FINISHING,
    PARTS,
    in_print_order,
    part_of,
    parts_of,
)
from popcheck.spec.editing.cues import fitting, parts_left_out, sentences_near, sizes_in
from popcheck.spec.editing.passages import passages, said_again, sentence_for, topics_of
from popcheck.spec.rulebook import RulebookMatch, Sentence
from popcheck.spec.rulebook.sentences import BACK_MATTER, language_of
from popcheck.spec.ruleset import Clause
from popcheck.spec.setup import Setup

_NUMERAL = re.compile(r"\d+")
_LABEL = re.compile(r"(?:\w+ ){0,2}\w+: ")
"""As in "Capture: …", which has to stay at the head of its item."""
_LONGEST_DIGRESSION = 3


@dataclass
class Revision:
    is_struck: bool = False
    added: list[str] = field(default_factory=list)
    """What follows the sentence, or takes its place."""
    before: list[str] = field(default_factory=list)
    """What goes in front of it."""
    section: list[str] = field(default_factory=list)
    """Rules of an earlier part of a rulebook, for which the draft has no section."""
    heading: str = ""
    """The name of that part."""

    @property
    def new(self) -> list[str]:
        return [*self.section, *self.before, *self.added]


class Problem(NamedTuple):
    sentence: Sentence | None
    cause: str

    def __str__(self) -> str:
        return f"“{self.sentence.text}” {self.cause}" if self.sentence else self.cause


class Rewrite(NamedTuple):
    changes: dict[Sentence, Revision]
    """In the draft's order."""
    sentences: dict[str, str]
    """The words that it adds on each topic."""
    problems: list[Problem]
    """Why the result may not be the whole truth about the game."""


def plan_rewrite(setup: Setup, match: RulebookMatch) -> Rewrite:
    return _Planner(setup, match).plan()


def refers_back(earlier: Sentence, later: Sentence) -> bool:
    """Whether the later of two neighbours cannot be understood without the earlier."""
    openers = rf"(?i)\W*(?:{table('cues')['refers_back']})\b"
    is_linked = earlier.text.endswith(":") or re.match(openers, later.text)
    return bool(is_linked and earlier.number and later.number and earlier.section == later.section)


def spelling_out(setup: Setup, topic: str, sentences: Sequence[Sentence]) -> str:
    """What to add to a text that is vague on a topic: only the part that it lacks, if known."""
    key, whole = box_rules.wording_of(setup, topic)[0], box_rules.printed(setup, topic)
    if key in setup.ruleset.wording or len(parts := parts_of(whole)) == 1:
        return whole
    if lacking := parts_left_out(setup.ruleset.words, key, sentences):
        return " ".join(parts[at] for at in lacking)
    is_mended = {*map(name_key, parts)} & {name_key(it.text) for it in sentences}
    return "" if is_mended and key in table("cues")["gists"] else whole


def outdated_topics(setup: Setup) -> set[str]:
    """Those on which the game is no longer as the text says, by a decision or a flag."""
    ruleset = setup.ruleset.as_written()
    written, outdated = Setup(ruleset, ruleset.board), set()
    for topic in setup.rules.topics:
        answer = ruleset.answers.get(topic)
        if answer and answer.status == "open":
            continue
        then, now = (box_rules.wording_of(it, topic) for it in (written, setup))
        # Another answer can change this one's number, as when a 1 enters in place of a 6.
        if then[0] != now[0] or _NUMERAL.findall(then[1]) != _NUMERAL.findall(now[1]):
            outdated.add(topic)
    return outdated | ({"players"} if written.size.corners != setup.size.corners else set())


def _is_marginal(sentence: Sentence) -> bool:
    return sentence.kind == "note" or sentence.section == BACK_MATTER


def _in_our_words(setup: Setup) -> Callable[[Sentence], bool]:
    """What an earlier rewrite added is no puzzle, as long as it is still true."""
    ours = [box_rules.printed(setup, topic) for topic in (*setup.rules.topics, DUTIES)]
    ours += (it.fix for it in setup.ruleset.notes)
    ours += (box_rules.phrase(setup, part) for part in (*PARTS, FINISHING))
    keys = sorted({name_key(part) for text in ours for part in parts_of(text)}, key=len)[::-1]
    only_ours = re.compile(f"(?:{'|'.join(map(re.escape, filter(None, keys)))})+")
    return lambda sentence: bool(only_ours.fullmatch(name_key(sentence.text)))


def recognising_our_words(setup: Setup, match: RulebookMatch) -> RulebookMatch:
    """For a draft that has been rewritten: our sentences are neither changed nor uncovered."""
    is_ours = _in_our_words(setup)
    displaced = [name for name in match.changed if is_ours(match.sentences[name])]
    ours = {*filter(is_ours, match.uncovered), *(match.sentences[name] for name in displaced)}
    if not ours:
        return match
    gone, said = {*match.missing, *displaced}, "".join(name_key(it.text) for it in match.in_order)

    def is_restated(clause: Clause) -> bool:
        texts = (box_rules.printed(setup, topic) for topic in clause.topics)
        return any(text and name_key(text) in said for text in texts)

    lost = [it for it in setup.ruleset.clauses if it.id in gone]
    return replace(
        match,
        sentences={name: it for name, it in match.sentences.items() if name not in gone},
        changed=tuple(name for name in match.changed if name not in gone),
        missing=tuple(it.id for it in lost if not is_restated(it)),
        uncovered=tuple(it for it in match.uncovered if it not in ours),
        ours=tuple(it for it in match.in_order if it in ours),
        replaced=tuple(it.id for it in lost if is_restated(it)),
    )


class _Planner:
    def __init__(self, setup: Setup, match: RulebookMatch) -> None:
        self._setup, self._match = setup, match
        self._rules = [it for it in match.in_order if it not in match.outside] or [*match.in_order]
        self._body = [it for it in self._rules if not _is_marginal(it)] or self._rules
        """The sentences beside which a new rule may go."""
        running = (it for it in match.in_order if it.kind != "note")
        self._next = {a: b for a, b in pairwise(running) if refers_back(a, b)}
        words, cues = setup.ruleset.words, table("cues")
        scenery = fitting(words, cues["scenery"], self._rules)
        pairs = ((a, b) for a, b in pairwise(self._body) if a.section == b.section)
        self._joined = self._next | {a: b for a, b in pairs if {a, b} <= scenery}
        """The neighbours between which nothing is put."""
        self._on_moving = fitting(words, cues["subjects"]["movement"], self._rules)
        self._vague: set[str] = set()
        """The topics that are printed only because the text is vague on them."""
        self._clauses: dict[Sentence, list[Clause]] = defaultdict(list)
        for clause in setup.ruleset.clauses:
            if clause.id in match.sentences and clause.id not in match.changed:
                self._clauses[match.sentences[clause.id]].append(clause)
        self._struck: set[Sentence] = set()
        self._problems: list[Problem] = []
        self._topics: dict[str, bool] = {}
        """What may be printed, and whether it is even if it need not be."""
        self._leading: set[str] = set()
        """The topics that go before their place, and not after it."""
        self._places: dict[str, Sentence | None] = {}
        self._ending = self._place_for_finishing()

    def plan(self) -> Rewrite:
        setup, clauses = self._setup, self._setup.ruleset.clauses
        outdated = outdated_topics(setup)
        to_strike = {it.id for it in clauses if outdated.intersection(it.states + it.implies)}
        for passage in passages(setup):
            to_strike.update(passage.replaces)
            own = topics_of(setup, replace(passage, replaces=()))
            is_anchored = any(it.is_anchored for it in passage.judged)
            for name in passage.replaces or passage.at[:1] * is_anchored or [""]:
                self._say(own, self._sentence_of((name,)))
        for clause in clauses:
            if clause.id in to_strike:
                self._strike(clause)
        for topic in setup.rules.topics:
            is_silent = not setup.ruleset.clauses_on(topic) and self._is_unstated(topic)
            if is_silent or topic in outdated:
                self._say({topic: False}, None)
            elif setup.ruleset.why(topic) == VAGUE:
                self._vague |= {topic} - self._topics.keys()
                self._say({topic: True}, None)
        sentences = self._sentences()
        changes = self._changes(sentences)
        added = {text for it in changes.values() for text in it.new}
        problems = [
            *self._problems,
            *self._unchecked(),
            *self._echoes(outdated),
            *self._other_sizes(),
            *self._misworded(sentences),
        ]
        new = {topic: text for topic, text in sentences.items() if text in added}
        return Rewrite(changes, new, list(dict.fromkeys(problems)))

    def _is_unstated(self, topic: str) -> bool:
        """A rule that a ruleset calls stated is in no sentence, unless a clause says which."""
        return self._setup.ruleset.status_of(topic) not in ("inferred", "harmless")

    def _sentence_of(self, names: tuple[str, ...]) -> Sentence | None:
        return next(filter(None, map(self._match.sentences.get, names)), None)

    def _say(self, topics: dict[str, bool], place: Sentence | None) -> None:
        for topic, is_due in topics.items():
            self._topics[topic] = is_due or self._topics.get(topic, False)
            # An overview comes first, and the rule itself later.
            places = filter(None, (self._places.get(topic), place))
            self._places[topic] = max(places, key=self._match.in_order.index, default=None)

    def _strike(self, clause: Clause) -> None:
        """With the sentences that refer back to it, which would be left hanging."""
        sentence = self._sentence_of((clause.id,))
        self._say(said_again([clause]), sentence)
        if sentence not in self._clauses or sentence in self._struck:
            return
        if not all(map(self._setup.ruleset.is_modelled, self._clauses[sentence])):
            self._problems.append(
                Problem(sentence, "should go, but also holds a rule that we cannot check.")
            )
            return
        self._struck.add(sentence)
        later = self._next.get(sentence)
        dependants = self._clauses.get(later, []) if later else []
        for other in (*self._clauses[sentence], *(it for it in dependants if it.topics)):
            if other is not clause:
                self._strike(other)
        if later and later not in self._struck and not any(it.no_rule for it in dependants):
            self._problems.append(Problem(later, "refers to a sentence that is struck."))

    def _sentences(self) -> dict[str, str]:
        setup, topics = self._setup, self._topics
        texts = {it: sentence_for(setup, it, topics) for it in topics if it != DUTIES}
        staying = [it for it in self._rules if it not in self._struck]
        texts |= {it: spelling_out(setup, it, staying) for it in self._vague if texts[it]}
        texts = {topic: texts[topic] for topic in in_print_order(texts) if texts[topic]}
        about = {it: self._topics_in(it) for it in self._body}
        for topic in (it for it in texts if not self._is_set_apart(it)):
            place = self._places[topic] = self._places[topic] or self._place_by_order(topic, about)
            if place in about:
                # Later rules follow this one, wherever it went.
                about[place].add(topic)
        for topic in self._vague & texts.keys():
            whole, theirs = box_rules.printed(setup, topic), self._stating(topic)
            # Our opening words lead up to what their sentence says.
            if theirs and texts[topic] != whole and texts[topic].startswith(parts_of(whole)[0]):
                self._places[topic] = self._lead(topic, theirs[0])
        duties = [topic for topic in box_rules.duties_in_force(setup) if topic in texts]
        if duties and box_rules.wording_of(setup, DUTIES)[1]:
            texts[DUTIES] = box_rules.printed(setup, DUTIES)
            places = filter(None, (self._places[topic] for topic in duties))
            self._places[DUTIES] = max(places, key=self._match.in_order.index, default=None)
        return {topic: texts[topic] for topic in in_print_order(texts)}

    def _topics_in(self, sentence: Sentence) -> set[str]:
        return {topic for it in self._clauses.get(sentence, ()) for topic in it.topics}

    def _stating(self, topic: str) -> list[Sentence]:
        staying = (it for it in self._rules if it not in self._struck)
        return sorted((it for it in staying if topic in self._topics_in(it)), key=self._is_an_aside)

    def _lead(self, topic: str, sentence: Sentence) -> Sentence:
        """Put a topic in front of a sentence, and of those that it is joined to."""
        while earlier := next((a for a, b in self._joined.items() if b == sentence), None):
            sentence = earlier
        self._leading.add(topic)
        return sentence

    def _is_an_aside(self, sentence: Sentence) -> bool:
        """Whether it sums the game up or comments on it, and so is no place for a rule of play."""
        topics = self._topics_in(sentence)
        is_the_aim = "win" in topics and topics <= {"win", "lane-shape", "piece-count", "players"}
        return is_the_aim or bool(
            re.search(rf"(?i)\b(?:{table('cues')['asides']})", sentence.section)
        )

    def _place_for_finishing(self) -> Sentence | None:
        """In a draft with no rule on the lane, the start of a section on winning after the play."""
        setup = self._setup
        in_play = [
            (sentence, topic)
            for sentence in self._body
            for topic in self._topics_in(sentence)
            if part_of(setup, topic) == "Play" and not self._is_an_aside(sentence)
        ]
        if not in_play or any(setup.rules.topics[it].section == FINISHING for _, it in in_play):
            return None
        last, _ = in_play[-1]
        later = [it for it in self._body[self._body.index(last) :] if it.section != last.section]
        winning = {it.section for it in later if it.section and "win" in self._topics_in(it)}
        return next((it for it in later if it.section in winning), None)

    def _is_set_apart(self, topic: str) -> bool:
        known = self._setup.rules.topics.get(topic)
        is_on_the_lane = known and known.section == FINISHING
        return bool(self._ending and is_on_the_lane and not self._places[topic])

    def _place_by_order(self, topic: str, about: dict[Sentence, set[str]]) -> Sentence | None:
        """Among the sentences on the nearest rules: after those that a rulebook prints earlier."""
        setup, name = self._setup, part_of(self._setup, topic)
        part = {it for it in setup.rules.topics if part_of(setup, it) == name}
        pools = [[*about]]
        if name == "Play":
            pools.insert(0, [it for it in about if not self._is_an_aside(it)])
        elif name == "Set-up":
            # A rule of play may mention the set-up, which is better off with a section of its own.
            pools = [[it for it in about if about[it] <= part]]
        for among, group in product(pools, (*box_rules.neighbours(setup, topic), part)):
            near = {it: topics for it in among if (topics := part & group & about[it])}
            if not near:
                continue
            if vaguer := [it for it in near if topic in near[it]]:
                return vaguer[-1]
            earlier = {
                it: {t for t in near[it] if in_print_order([topic, t])[0] != topic} for it in near
            }
            # Nothing about a move goes in front of the words that say how pieces move.
            basics = self._on_moving if name == "Play" and topic != "movement" else set()
            opening = next((it for it in near if it not in basics), None)
            first = next((it for it in reversed(near) if earlier[it]), opening or [*near][-1])
            # Where the earlier rules go in front of the sentence, this one does too.
            if earlier[first] - self._leading or _LABEL.match(first.text) or first in basics:
                return self._end_of_the_matter(first)
            return self._lead(topic, first)
        heading = re.compile(rf"(?i)\b(?:{table('cues')['setting_up']})")
        under_it = (it for it in reversed(self._body) if heading.search(it.section))
        return next(under_it, None) if name == "Set-up" else None

    def _end_of_the_matter(self, sentence: Sentence) -> Sentence:
        """A new rule waits for the next few sentences, if they only enlarge on this one."""
        for later in self._body[self._body.index(sentence) + 1 :][:_LONGEST_DIGRESSION]:
            if later.section != sentence.section or self._topics_in(later):
                break
            sentence = later
        return sentence

    def _changes(self, sentences: dict[str, str]) -> dict[Sentence, Revision]:
        notes = [it for it in self._setup.ruleset.notes if it.fix]
        wanted = [(text, topic, self._places[topic]) for topic, text in sentences.items()]
        wanted += ((note.fix, "", self._sentence_of(note.at[:1])) for note in notes)
        # Striking a sentence only to print the same words would make every rewrite differ.
        same = {name_key(part) for text, *_ in wanted for part in parts_of(text)}
        struck = {it for it in self._struck if name_key(it.text) not in same}
        staying = "".join(name_key(it.text) for it in self._match.in_order if it not in struck)
        changes = defaultdict(Revision, {sentence: Revision(is_struck=True) for sentence in struck})
        for text, topic, place in wanted:
            if name_key(text) in staying:
                continue
            staying += f" {name_key(text)}"
            part = part_of(self._setup, topic)
            if place and _is_marginal(place) and place not in struck:
                place = self._citing(place)
            elif place and topic in self._leading:
                changes[place].before.append(text)
                continue
            first = None if place else self._first_after(part)
            if self._is_set_apart(topic):
                first, part = self._ending, FINISHING
            if first:
                changes[first].section.append(text)
                heading = box_rules.phrase(self._setup, part)
                changes[first].heading = changes[first].heading or heading
                continue
            place = place or self._body[-1]
            while place in self._joined and place not in struck:
                place = self._joined[place]
            changes[place].added.append(text)
        return {it: changes[it] for it in self._match.in_order if it in changes}

    def _citing(self, note: Sentence) -> Sentence:
        earlier = self._match.in_order[: self._match.in_order.index(note)]
        return next((it for it in reversed(earlier) if it in self._body), self._body[0])

    def _first_after(self, part: str) -> Sentence | None:
        """The sentence that opens the section of the first rule of the next part."""
        for later in PARTS[PARTS.index(part) + 1 :]:
            for sentence in sorted(self._body, key=self._is_an_aside):
                if any(part_of(self._setup, it) == later for it in self._topics_in(sentence)):
                    return next(it for it in self._body if it.section == sentence.section)
        return None

    def _unchecked(self) -> Iterator[Problem]:
        """The sentences whose meaning is unknown, and which may so deny what is added."""
        setup, match = self._setup, self._match
        is_ours = _in_our_words(setup)
        changed = {match.sentences[name] for name in match.changed}
        for sentence in self._rules:
            clauses = self._clauses.get(sentence, ())
            if is_ours(sentence):
                continue
            if sentence in changed:
                yield Problem(sentence, "has changed since you confirmed it, and is left as it is.")
            elif not clauses or not all(map(setup.ruleset.is_modelled, clauses)):
                yield Problem(sentence, "is not checked, so the other rules may contradict it.")
        if guessed := setup.ruleset.unconfirmed:
            yield Problem(
                None, f"Of the answers, {len(guessed)} are only our guesses. Confirm them."
            )

    def _echoes(self, outdated: set[str]) -> Iterator[Problem]:
        """A sentence that only repeated an answer is not struck with it."""
        near = sentences_near(self._setup.ruleset.words, self._rules) if outdated else {}
        for topic in in_print_order(sorted(outdated)):
            for sentence in near.get(topic, ()):
                if {it.no_rule for it in self._clauses.get(sentence, ())} == {True}:
                    cause = f"may repeat the old answer to: {self._setup.ask(topic)}"
                    yield Problem(sentence, cause)

    def _other_sizes(self) -> Iterator[Problem]:
        """The board can be resized after a sentence has been taken to give its size."""
        board, words = self._setup.size, self._setup.ruleset.words
        for point, size in {"piece-count": board.pieces, "track-length": board.track}.items():
            given = {it: sizes_in(words, point, it) for it in self._stating(point)}
            if not any(size in numbers for numbers in given.values()):
                cause = f"has another number than your board, which has {size}."
                yield from (Problem(it, cause) for it, numbers in given.items() if numbers)

    def _misworded(self, sentences: dict[str, str]) -> Iterator[Problem]:
        setup, english = self._setup, []
        for topic, text in sentences.items():
            key, ours = box_rules.wording_of(setup, topic)
            theirs, due = set(_NUMERAL.findall(text)), set(_NUMERAL.findall(ours))
            if theirs - due and due - theirs:
                yield Problem(
                    None, f"Your wording “{text}” has other numbers than the rule: {ours}"
                )
            if key not in setup.ruleset.wording and not box_rules.is_own(setup, topic):
                english.append(key)
        if english and language_of(self._match.draft.text) != "en":
            yield Problem(
                None,
                "The draft is not in English, and the new sentences on these are: "
                f"{', '.join(english)}. Reword them in `verify review`, or under [wording].",
            )

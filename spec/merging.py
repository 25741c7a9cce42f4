"""Two rulesets restated over one catalogue, so that their own rules can be compared."""

from dataclasses import replace

from popcheck.model.rules.catalogue import Rules, catalogue
from popcheck.model.rules.formulas import OFF, Additions, Formula, Question, Reading
from popcheck.spec.ruleset import Answer
from popcheck.spec.setup import Setup

_ABSENT = "absent", Reading("This game has no such rule.", Formula(), is_own=True)


def on_common_rules(first: Setup, second: Setup) -> tuple[Setup, Setup]:
    """Give two setups one catalogue. A reading that they define differently is renamed in one."""
    if first.rules.additions.questions == second.rules.additions.questions == ():
        return first, _restated(second, first.rules, {})
    questions = dict[str, Question]()
    renamed: dict[tuple[str, str], str] = {}
    for name in dict(first.rules.additions.questions + second.rules.additions.questions):
        ours, theirs = first.rules.questions.get(name), second.rules.questions.get(name)
        options = dict(ours.options if ours else ())
        for key, reading in theirs.options if theirs else ():
            if options.setdefault(key, reading).formula != reading.formula:
                renamed[name, key] = other = f"{key}-in-{second.ruleset.name}"
                options[other] = reading._replace(
                    formula=replace(reading.formula, name=f"{name}={other}")
                )
        if not (ours and theirs) and not _is_a_rule(options):
            options = dict([_ABSENT]) | options
        question = ours or theirs
        assert question
        questions[name] = replace(question, options=tuple(options.items()))
    marks = tuple(dict.fromkeys(first.rules.additions.marks + second.rules.additions.marks))
    rules = catalogue(Additions(tuple(questions.items()), marks=marks))
    return _restated(first, rules, {}), _restated(second, rules, renamed)


def _is_a_rule(options: dict[str, Reading]) -> bool:
    return next(iter(options)) == OFF and options[OFF].formula == Formula()


def _restated(setup: Setup, rules: Rules, renamed: dict[tuple[str, str], str]) -> Setup:
    answers = {}
    for name, question in rules.questions.items():
        neutral = question.options[0][0]
        answer = setup.ruleset.answers.get(name, Answer("assumed", neutral, (neutral,)))
        default, *admits = (renamed.get((name, r), r) for r in (answer.default, *answer.admits))
        answers[name] = replace(answer, default=default, admits=tuple(admits))
    overrides = {q: renamed.get((q, r), r) for q, r in setup.overrides.items()}
    ruleset = replace(setup.ruleset, rules=rules, answers=answers)
    return replace(setup, ruleset=ruleset, overrides=overrides)

"""What a text is taken to say, in words."""

from collections.abc import Iterator

from popcheck.spec.drafting.accounts import Account, account_of
from popcheck.spec.editing import box_rules
from popcheck.spec.rulebook import RulebookMatch
from popcheck.spec.setup import Setup


def tell_account(setup: Setup, topic: str, account: Account) -> str:
    standing, reading = account[:2]
    if standing == "stated":
        said = setup.with_overrides({topic: reading} if reading else {})
        return f"It says: {box_rules.wording_of(said, topic)[1]}"
    if standing == "unclear":
        return "It is unclear."
    if standing == "otherwise":
        return "It says something else, which we print but cannot check."
    if standing == "silent" or topic not in setup.rules.questions:
        return "It does not say."
    plain = setup.with_overrides({topic: box_rules.absent_reading(topic)})
    return f"It does not say, so: {box_rules.wording_of(plain, topic)[1]}"


def tell_guesses(setup: Setup, match: RulebookMatch | None) -> Iterator[tuple[str, str, list[str]]]:
    """For each unconfirmed answer: its question, the guess, and the sentences behind it."""
    for topic in setup.ruleset.unconfirmed:
        account = account_of(setup, match, topic)
        yield (
            setup.ask(topic),
            tell_account(setup, topic, account),
            [it.shown for it in account.sentences],
        )

"""What kind of game some rules make, derived from their formulas.

A method that suits only some games names the traits that it cannot handle, and is passed over
for a game that has one.
"""

from enum import Enum
from functools import lru_cache

from popcheck.model.language.compiler import STANDING_ELSEWHERE
from popcheck.model.rules.readings import Choices


class Trait(Enum):
    WATCHES_RIVALS = "a rule looks at opponents other than those that a move passes or lands on"
    DISPLACES = "a rule sends back a piece that was not landed on, or not to its yard"
    LASTING_STATE = "a variable outlasts the turn"


_AWAY_FROM_THE_MOVE = {"rivals", "rivals_after", "players", STANDING_ELSEWHERE}
_NOT_LANDED_ON = {"mine", "others", "rivals", "passed", "jumped", STANDING_ELSEWHERE}


@lru_cache(maxsize=256)
def traits_of(choices: Choices) -> frozenset[Trait]:
    """Each trait that the game has under some of these readings."""
    rules = choices.rules
    words = {word for source in choices.sources for word in rules.words_in(source.formula)}
    victims = (
        rules.compiled(it.source.formula, "send_back") for it in choices.with_key("send_back")
    )
    has = {
        Trait.WATCHES_RIVALS: words & _AWAY_FROM_THE_MOVE,
        Trait.DISPLACES: choices.with_key("send_to")
        or any(it.uses & _NOT_LANDED_ON for it in victims),
        Trait.LASTING_STATE: any(it.source.formula.lasts for it in choices.with_key("next")),
    }
    return frozenset(trait for trait, found in has.items() if found)

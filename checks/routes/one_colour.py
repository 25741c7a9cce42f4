"""Estimates from one colour playing alone, which steer the search for routes.

Opponents can make an estimate wrong. So `Routes.find` only ranks by them, or does without one
that rules its target out.
"""

from collections import Counter, defaultdict
from functools import cache, cached_property, lru_cache
from itertools import islice, product

from popcheck.checks.routes.best_first import Search, steps_from
from popcheck.model import YARD, Game, Memory, Position
from popcheck.model.position import BLANK, memory_with
from popcheck.model.rules.readings import only
from popcheck.model.rules.traits import Trait, traits_of
from popcheck.model.solo import solo_board

Own = tuple[int, ...]
_EARLY_POSITIONS, _MOST_MEMORIES = 150, 24
_NEEDING_COMPANY = ("send_to", "put", "bonus_steps")


def alone(game: Game) -> Game:
    """The game of one colour on the same board."""
    return Game(solo_board(game.board, only(game.readings), 0), game.readings)


@lru_cache(maxsize=2**13)
def with_piece_moved(own: Own, origin: int, target: int) -> Own:
    pieces = list(own)
    pieces[pieces.index(origin)] = target
    pieces.sort()
    return tuple(pieces)


def _signs(own: Own) -> tuple[int, bool]:
    """What a memory mostly goes with: the pieces waiting, and whether one has just entered."""
    return own.count(YARD), 0 in own


class OneColour:
    """Takes a game of one colour. The estimates come from its least advanced positions."""

    def __init__(self, game: Game) -> None:
        self._game, choices = game, only(game.readings)
        watches = not traits_of(choices).isdisjoint({Trait.WATCHES_RIVALS, Trait.LASTING_STATE})
        self._depends_on_rivals = watches or any(map(choices.with_key, _NEEDING_COMPANY))
        self._rests, self._horizon = {game.set_up}, 0
        self.between_turns = {game.opening().memory}
        """The memories that a turn can begin with."""
        met: dict[object, Counter[Memory]] = defaultdict(Counter)
        search = Search(game.openings())
        for position in islice(search, _EARLY_POSITIONS):
            self._horizon = sum(position.pieces[0])
            for outcome, step in steps_from(game, position):
                (own,) = outcome.pieces
                met[_signs(own)][self._of_the_turn(outcome.memory)] += 1
                if game.successors(*step)[outcome]:
                    self._rests.add(own)
                search.add(sum(own), [(outcome, step)])
        self._common = _commonest(sum(met.values(), Counter(self.between_turns)))
        likely = {signs: _commonest(counts) for signs, counts in met.items()}
        self.likely_memories = cache(lambda own: likely.get(_signs(own), self._common))
        """The memories that were met with pieces like these, the commonest first."""

    def _of_the_turn(self, memory: Memory) -> Memory:
        """What lasts depends on other players, so routes are sought on which none of it is set."""
        lasting = self._game.rules.lasting
        if not lasting and len(memory) == len(BLANK):
            return memory
        return memory_with({k: n for k, n in memory._asdict().items() if k not in lasting})

    @cached_property
    def memories(self) -> list[Memory]:
        """The common memories, and then small counts, which only opponents may bring about."""
        lasting = self._game.rules.lasting
        limits = {k: most for k, most in self._game.memory_limits.items() if k not in lasting}
        ranges = (range(min(most, 3) + 1) for most in limits.values())
        counts = sorted(islice(product(*ranges), _MOST_MEMORIES**3), key=sum)[:_MOST_MEMORIES]
        small = (memory_with(dict(zip(limits, it, strict=True))) for it in counts)
        return list(dict.fromkeys((*self._common, *small)))

    def can_rest(self, own: Own) -> bool:
        """Whether a turn can probably end with these pieces. Only early positions are doubted."""
        is_early = own[-1] != YARD and sum(own) < self._horizon
        return not is_early or own in self._rests or self._depends_on_rivals

    def has_possible_lane(self, own: Own) -> bool:
        """Whether play can probably fill a lane as these pieces do."""
        is_plain = own[-1] < self._game.lane_start or self._depends_on_rivals
        return is_plain or self._lane_of(own) in self._lanes

    def _lane_of(self, own: Own) -> Own:
        return tuple(progress for progress in own if progress >= self._game.lane_start)

    @cached_property
    def _lanes(self) -> set[Own]:
        """Every filling that moves into the lane and within it can bring about."""
        game, first, lanes = self._game, self._game.lane_start, [Own()]
        origins = (origin for at in range(first, game.end + 1) for origin, _ in game.origins(at))
        comers = {YARD, *(origin for origin in origins if origin < first)}
        # The other pieces wait or are out, since either kind may have a prior claim on a pop.
        companies = [YARD] * game.board.pieces, [at % first for at in range(1, game.board.pieces)]
        for lane in lanes:
            outside = game.board.pieces - len(lane)
            starts = {
                (*sorted([at, *others][:outside]), *lane) for at in comers for others in companies
            }
            reached = {
                self._lane_of(outcome.pieces[0])
                for own, pop, memory in product(starts, game.board.faces, self.memories)
                for outcome in game.successors(Position(0, (own,), memory), pop)
                # Broken rules may let a piece run on for ever.
                if game.is_on_the_board(outcome)
            }
            lanes += reached.difference(lanes)
        return set(lanes)


def _commonest(counts: Counter[Memory]) -> list[Memory]:
    return [memory for memory, _ in counts.most_common(_MOST_MEMORIES)]

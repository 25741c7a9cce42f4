"""The example Ludo engine, with a switch for each slip that Ludo programs make."""

import sys

from gate_support import EXAMPLES

sys.path.insert(0, str(EXAMPLES))
import ludo_engine
from ludo_engine import YARD


class Ludo(ludo_engine.Engine):
    """A `zoo.Slip` narrows a fault to a seat, an origin, a pop or a victim's seat."""

    def __init__(self, slip=None, **switches):
        super().__init__(**switches)
        self.slip = slip

    def board(self, track, lane, pieces, seats, **features):
        self.seats = seats
        return super().board(track, lane, pieces, seats, **features)

    def outcomes(self, position, roll):
        self.player, self.roll, self.origin = position["turn"], roll, None
        return super().outcomes(position, roll)

    def slips(self, kind, victim=None):
        slip = self.slip
        return (
            slip is not None
            and slip.kind == kind
            and slip.seat in (None, self.seats[self.player])
            and slip.pop in (None, self.roll)
            and slip.origin in (None, self.origin)
            and (victim is None or slip.victim_seat in (None, self.seats[victim]))
        )

    def target(self, origin, roll):
        self.origin = origin
        if YARD < origin < self.column <= origin + roll and self.slips("counts-the-skipped-square"):
            return origin + roll - 1 if origin + roll - 1 <= self.home else None
        if (
            origin < self.home < origin + roll
            and origin > YARD
            and self.slips("any-roll-gets-home")
        ):
            return self.home
        return super().target(origin, roll)

    def barred(self, tokens, player, origin, target):
        way = [self.opponents(tokens, player, steps) for steps in range(origin + 1, target + 1)]
        walls = [met for met in way if self.blockades(met)]
        if walls and walls[-1] is not way[-1] and self.slips("passes-a-blockade", walls[0][0][0]):
            return False
        if walls and origin == YARD and self.slips("enters-onto-a-blockade", walls[0][0][0]):
            return False
        for height in (3, 4):
            if [*map(len, walls)] == [height] and self.slips(f"{height}-are-no-blockade"):
                return False
        own = tokens[player]
        return (
            super().barred(tokens, player, origin, target)
            or (any(len(met) > 1 for met in way) and self.slips("two-colours-block"))
            or (
                self.slips("own-pair-blocks")
                and any(own.count(s) > 1 for s in range(origin + 1, min(target, self.column)))
            )
            or (target == self.home and target in own and self.slips("home-holds-one"))
            or (
                self.column <= target < self.home
                and target in own
                and self.slips("column-holds-one")
            )
        )

    def victims(self, tokens, player, origin, target):
        met = self.opponents(tokens, player, target)
        if met and origin != YARD and self.slips("star-is-not-safe", met[0][0]) and target % 13:
            return met
        if origin != YARD and target % 13 == 9 and self.slips("safe-one-square-on"):
            return []
        if origin < self.column == target and self.slips("captures-on-the-skipped-square"):
            behind = (self.starts[player] - 1) % self.track
            pieces = (
                (owner, s) for owner, own in enumerate(tokens) for s in own if owner != player
            )
            return [token for token in pieces if self.square(*token) == behind]
        return super().victims(tokens, player, origin, target)

    def rolls_again(self, roll, target, victims):
        if target == self.home and self.slips("no-roll-for-home"):
            return roll == 6
        if target >= self.column and self.slips("roll-for-the-column"):
            return True
        return super().rolls_again(roll, target, victims)

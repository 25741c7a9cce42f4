"""The executable model. Only the names exported here are public.

>>> game = Game(Board(seats=(0, 2)), Readings({"lane-move": "frozen"}))
>>> [game.word(outcome) for outcome in game.outcomes("0:y,y,0,5/y,y,y,f2", 3)]
['1:y,y,0,8/y,y,y,f2', '1:y,y,3,5/y,y,y,f2']
"""

from popcheck.model.board import Board
from popcheck.model.errors import InputError
from popcheck.model.explanation import Explanation, Play, Refusal
from popcheck.model.game import Game
from popcheck.model.opening import OpeningPop
from popcheck.model.position import YARD, Memory, Position, Step
from popcheck.model.properties import PROPERTIES
from popcheck.model.replay import Replay
from popcheck.model.rules.readings import QUESTIONS, Readings

__all__ = [
    "PROPERTIES",
    "QUESTIONS",
    "YARD",
    "Board",
    "Explanation",
    "Game",
    "InputError",
    "Memory",
    "OpeningPop",
    "Play",
    "Position",
    "Readings",
    "Refusal",
    "Replay",
    "Step",
]

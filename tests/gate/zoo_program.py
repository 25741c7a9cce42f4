"""A zoo engine as a program: zoo_program.py GAME position|replay [QUESTION=READING | SLIP]..."""

import json
import sys

from zoo import Engine, Replayed, Slip

from popcheck.checks.gate.link import respond

game, mode, *words = sys.argv[1:]
readings = dict(word.split("=") for word in words if "=" in word)
engine = Engine(game, readings, next((Slip(word) for word in words if "=" not in word), None))
engine = Replayed(engine) if mode == "replay" else engine
for line in sys.stdin:
    print(json.dumps(respond(engine, json.loads(line))), flush=True)

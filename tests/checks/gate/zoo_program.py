"""A zoo engine as a program: zoo_program.py GAME MODE [QUESTION=READING | SLIP]..."""

import json
import sys

from zoo import Engine, Picker, Replayed, Slip

from popcheck.checks.gate.protocol.link import respond

game, mode, *words = sys.argv[1:]
readings = dict(word.split("=") for word in words if "=" in word)
engine = Engine(game, readings, next((Slip(word) for word in words if "=" not in word), None))
engine = {"position": engine, "replay": Replayed(engine), "picker": Picker(engine)}[mode]
for line in sys.stdin:
    print(json.dumps(respond(engine, json.loads(line))), flush=True)

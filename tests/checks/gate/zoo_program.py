"""A zoo engine as a program: GAME CLASS,... [QUESTION=READING | SLIP[:FIELD=N]...]..."""

import json
import sys

import zoo


def slip_from(word):
    kind, *fields = word.split(":")
    return zoo.Slip(kind, **{name: int(n) for name, n in (field.split("=") for field in fields)})


game, classes, *words = sys.argv[1:]
slips = [word for word in words if ":" in word or "=" not in word]
readings = dict(word.split("=") for word in words if word not in slips)
inner, *wrappers = (getattr(zoo, name) for name in classes.split(","))
engine = inner(game, readings, [*map(slip_from, slips)])
for wrapper in wrappers:
    engine = wrapper(engine)
mode = "replay" if hasattr(engine, "choose") else "position"
for line in sys.stdin:
    request = json.loads(line)
    match request.pop("cmd"):
        case "hello":
            reply = {"protocol": 1, "mode": mode, "offers": getattr(engine, "offers", "all")}
        case "board":
            reply = {"ok": engine.board(**request)}
        case "reset":
            reply = {"position": engine.reset()}
        case "outcomes":
            reply = {"outcomes": engine.outcomes(**request)}
        case "choose":
            reply = {"ok": engine.choose(**request) is None}
    print(json.dumps(reply), flush=True)

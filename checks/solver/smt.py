"""Terms as SMT-LIB, and z3 on that very text."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from typing import Any, TypeAlias, cast

from popcheck.checks.results import LimitError
from popcheck.checks.solver.case_split import split_by_cases
from popcheck.model.terms.program import TRUTHS, Instruction, Syntax, as_source, flatten
from popcheck.model.terms.values import Bool, Num, Term

Solution: TypeAlias = Mapping[str, int]
DEFAULT_TIMEOUT = 60.0
_SECONDS_BETWEEN_LOOKS = 0.1


def _prefix(symbol: str) -> Callable[[Sequence[str]], str]:
    return lambda operands: f"({symbol} {' '.join(operands)})"


_SYMBOLS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "div",
    "eq": "=",
    "lt": "<",
    "le": "<=",
}
_SMT: Syntax = {
    **{
        op: _prefix(_SYMBOLS.get(op, op)) for op in (*_SYMBOLS, "and", "or", "not", "ite", "values")
    },
    "max": lambda operands: "(let ((a {}) (b {})) (ite (< a b) b a))".format(*operands),
    "min": lambda operands: "(let ((a {}) (b {})) (ite (< a b) a b))".format(*operands),
}
_SORTS, _TRUTHS = ("Int", "Bool"), {"false": 0, "true": 1}
_VALUE = re.compile(r"\(-\s+\d+\)|[^\s()]+")


def _constant(value: int) -> str:
    return f"(- {-value})" if value < 0 else str(value).lower()


def declarations_and_assertions(assertions: Sequence[Bool]) -> str:
    program = split_by_cases(flatten(assertions))
    definitions, outputs = as_source(program, _SMT, _constant)
    lines = [f"(declare-const {line.name} {_SORTS[line.is_truth]})" for line in program.inputs]
    # Not define-fun: z3 would list every such definition in each of its models.
    lines += ["(assert", *(f"(let (({name} {text}))" for name, text, _ in definitions)]
    lines += ["(and true true", *outputs, ")" * (len(definitions) + 2)]
    return "\n".join(lines)


def script(assertions: Sequence[Bool], comment: str) -> str:
    """A complete SMT-LIB 2 script."""
    head = "".join(f"; {line}\n" for line in comment.splitlines())
    return f"{head}(set-logic QF_LIA)\n{declarations_and_assertions(assertions)}\n(check-sat)\n"


def value_of(value: Num, solution: Solution) -> int:
    """A constant, or an unknown's value in a solution."""
    return solution[value.name] if isinstance(value, Term) else value


def filled_in(condition: Bool, solution: Solution, but: Collection[str]) -> Bool:
    """The condition with a solution's values for all unknowns but the numbers named."""

    def given(line: Instruction) -> Num:
        if line.name in but:
            return Term(line.op, (line.name,))
        return bool(solution[line.name]) if line.is_truth else solution[line.name]

    return cast(Bool, flatten([condition]).run(given)[0])


def _as_number(text: str) -> int:
    """Raises `ValueError` for anything but a constant."""
    return _TRUTHS[text] if text in _TRUTHS else int("".join(text.strip("()").split()))


class Evaluator:
    """Has z3 evaluate some terms, from the same text that it is given to solve."""

    def __init__(self, terms: Iterable[Num], beside: "Solver | None" = None) -> None:
        import z3

        self._terms = {id(term): term for term in terms if isinstance(term, Term)}
        sorts = " ".join(_SORTS[term.op in TRUTHS] for term in self._terms.values())
        # A function without a meaning holds the terms, so that one call evaluates them all.
        text = declarations_and_assertions([Term("values", tuple(self._terms.values()))])
        self._context = beside._solver.ctx if beside else z3.Context()
        text = f"(declare-fun values ({sorts}) Bool)\n{text}"
        (self._formula,) = z3.parse_smt2_string(text, ctx=self._context)
        self._unknown = cache(lambda name: z3.Int(name, self._context).decl())
        self._number = cache(partial(z3.IntVal, ctx=self._context))

    def at(self, values: Solution) -> Callable[[Num], int]:
        """The value of each of the terms, when the unknown numbers have these values."""
        import z3

        model = z3.Model(self._context)
        for name, value in values.items():
            # `update_value` checks its arguments, which takes five times as long.
            unknown, number = self._unknown(name).ast, self._number(value).ast
            z3.Z3_add_const_interp(self._context.ref(), model.model, unknown, number)
        # Reading them as text is many times quicker than asking for each.
        results = _VALUE.findall(model.eval(self._formula).sexpr().removeprefix("(values"))
        known = dict(zip(self._terms, map(_as_number, results), strict=True))
        return lambda term: known[id(term)] if isinstance(term, Term) else term


class Solver:
    """An incremental solver. Running out of time raises `LimitError`: it is never an answer.

    `lazily` is one more assertion, which z3 is only given if it finds a solution without it. That
    and `any_size`, which tunes it for a board of unknown size, change only the speed. One that is
    made `beside` another starts sooner, but which solution it finds may depend on the other.
    """

    def __init__(
        self,
        *assertions: Bool,
        timeout: float = DEFAULT_TIMEOUT,
        any_size: bool = False,
        lazily: Bool = True,
        beside: "Solver | None" = None,
    ) -> None:
        import z3

        # A context of its own keeps each answer independent of what was solved before.
        self._solver: Any = z3.SimpleSolver(ctx=beside._solver.ctx if beside else z3.Context())
        self._solver.set(timeout=max(1, min(int(timeout * 1000), 2**31)))
        # z3 would take Ctrl-C for itself, and answer as it does when time runs out.
        self._solver.set(ctrl_c=False)
        z3.Z3_enable_concurrent_dec_ref(self._solver.ctx.ref())
        # The older simplex solver is about twice as fast on these small integers.
        self._solver.set("arith.solver", 2)
        if any_size:
            # Where little is bounded, z3's eager reasoning about bounds is half of the work.
            self._solver.set("arith.propagation_mode", 0, "arith.eager_eq_axioms", False)
            self._solver.set(phase_selection=0)
        self._timeout, self._lazily = timeout, lazily
        self.add(*assertions)

    def add(self, *assertions: Bool) -> None:
        import z3

        if assertions:
            text = declarations_and_assertions(assertions)
            self._solver.add(z3.parse_smt2_string(text, ctx=self._solver.ctx))

    @contextmanager
    def assuming(self, *assertions: Bool) -> Iterator[None]:
        self._patiently(self._solver.push)
        try:
            self.add(*assertions)
            yield
        finally:
            self._solver.pop()

    def _patiently(self, call: Callable[[], Any]) -> Any:
        """In another thread, so that this one can be interrupted, and can keep the time."""
        given_up = time.monotonic() + self._timeout
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(call)
            try:
                while not wait([running], _SECONDS_BETWEEN_LOOKS).done:
                    if time.monotonic() > given_up:
                        raise LimitError(f"z3 gave no answer within {self._timeout:g} s (timeout)")
            finally:
                # A request to stop is lost if it comes before z3 has begun.
                while not running.done():
                    self._solver.ctx.interrupt()
                    wait([running], _SECONDS_BETWEEN_LOOKS)
        return running.result()

    def solve(self, *assertions: Bool) -> Solution | None:
        """Values that satisfy all assertions and these too, or None if there are none."""
        import z3

        with (
            self.assuming(*assertions) if assertions or self._lazily is not True else nullcontext()
        ):
            answer = self._patiently(self._solver.check)
            if answer == z3.sat and self._lazily is not True:
                self.add(self._lazily)
                answer = self._patiently(self._solver.check)
            if answer == z3.unsat:
                return None
            if answer != z3.sat:
                reason = self._solver.reason_unknown()
                raise LimitError(f"z3 gave no answer within {self._timeout:g} s ({reason})")
            model = self._solver.model()
            values: dict[str, int] = defaultdict(int)
            for unknown in model.decls():
                value = model[unknown]
                values[unknown.name()] = z3.is_true(value) if z3.is_bool(value) else value.as_long()
            return values

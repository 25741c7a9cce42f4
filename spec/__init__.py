"""Rulesets. Only the names exported here are public.

>>> load_ruleset("On the Bubble").defaults["lane-move"]
'frozen'
"""

from popcheck.spec.decisions import load_decisions
from popcheck.spec.loader import load_ruleset
from popcheck.spec.ruleset import Answer, Clause, Ruleset

__all__ = ["Answer", "Clause", "Ruleset", "load_decisions", "load_ruleset"]

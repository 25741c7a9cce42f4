import re

SOLVER_WORDS = r"z3|invariants?|liveness|induction|diagrams?|witness(?:es)?|solver|refuted|--\w+"


def ids_in(text, ruleset):
    """Names of clauses, questions and properties, and words of the trade."""
    names = [name for name in (*ruleset.answers, *ruleset.rules.properties) if "-" in name]
    names += [clause.id for clause in ruleset.clauses]
    return re.findall(rf"\b(?:{'|'.join(names)}|{SOLVER_WORDS}|\w+=\w+)\b", text)

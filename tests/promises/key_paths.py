"""The shape of a JSON document, apart from its values."""

# Their keys are data: names of questions, readings, properties, clauses or a position's counters.
MAPPINGS = {
    *("base", "readings", "changes", "relies_on", "sentences", "outcomes", "decisions"),
    *("overrides", "house_rules", "coverage", "combination", "mends", "position", "end"),
    "unconfirmed",
}


def key_paths(value, path=""):
    """Every path of keys, such as `.properties.can-finish.verdict`. A list adds nothing to it."""
    if isinstance(value, list):
        return {path}.union(*(key_paths(item, path) for item in value))
    if not isinstance(value, dict) or path.rpartition(".")[2] in MAPPINGS:
        return {path}
    return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in value.items()))

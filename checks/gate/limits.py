"""The gate's defaults and limits, in a module that costs nothing to import."""

DEFAULT_BUDGET = 140_000
MAX_BUDGET = 2_000_000
DEFAULT_TIMEOUT = 10.0
DEFAULT_TIME_LIMIT = 600.0
MAX_LOG_BYTES = 64 * 2**20
DEFAULT_VECTORS = 2000
MAX_VECTORS = 1_000_000

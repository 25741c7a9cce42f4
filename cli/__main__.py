"""Where `verify` and `python -m popcheck.cli` begin."""

# The public module takes milliseconds to load, in which Ctrl-C would print a traceback.
import _signal  # type: ignore[import-not-found]


def start() -> None:
    # Until the command has loaded there is nothing to clean up.
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    import os

    from popcheck.checks.garbage import collect_seldom

    # The threads that numpy starts would each spin for a tenth of a second, and never get work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Collecting garbage during imports is a sixth of a quick command.
    collect_seldom()
    from popcheck.cli.main import main

    main()


if __name__ == "__main__":
    start()

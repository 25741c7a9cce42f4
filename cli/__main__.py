"""Where `verify` and `python -m popcheck.cli` begin."""

import signal


def start() -> None:
    # Until the command has loaded there is nothing to clean up, so Ctrl-C needs no traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from popcheck.checks.garbage import collect_seldom

    # Collecting garbage during imports is a sixth of a quick command.
    collect_seldom()
    from popcheck.cli.main import main

    main()


if __name__ == "__main__":
    start()

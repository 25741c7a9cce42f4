"""`python -m popcheck.cli` is `verify`."""

from popcheck.cli.main import main

if __name__ == "__main__":
    main()

from popcheck.cli.options import common_options

options = common_options


def run(**flags: object) -> int:
    raise NotImplementedError

import re
import shlex

import click
import pytest
from support import ROOT

from popcheck.cli.main import MODULES, verify

COMMANDS = {name: verify.get_command(None, name) for name in MODULES} | {"": verify}


def test_the_reference_names_every_command_and_flag_and_no_other():
    text = (ROOT / "docs" / "cli.md").read_text("utf-8")
    options = (p for c in COMMANDS.values() for p in c.params if isinstance(p, click.Option))
    flags = {flag for option in options for flag in option.opts} | {"--help"}
    assert set(re.findall(r"--[a-z][a-z0-9-]+", text)) == flags
    assert [name for name in MODULES if f"`verify {name}" not in text] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_that_parses(name, verify):
    examples = re.findall(r"^ +verify (.*)", verify(f"{name} --help").out.split("Example")[1], re.M)
    assert examples
    for example in examples:
        words = shlex.split(example.split(" > ")[0])
        assert not name or words[0] == name or "--" in words
        command = COMMANDS[words[0]] if name else COMMANDS[""]
        command.make_context("verify", words[bool(name) :])

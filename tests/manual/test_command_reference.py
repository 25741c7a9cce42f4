import re
import shlex

import click
import pytest
from support import ROOT

from popcheck.cli.main import MODULES, verify

COMMANDS = {name: verify.get_command(None, name) for name in MODULES} | {"": verify}
OPTIONS = [p for c in COMMANDS.values() for p in c.params if isinstance(p, click.Option)]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHER_PROGRAMS = re.compile(r"(?m)^storm .*|benchmarks/[^`]*")


def test_every_flag_explains_itself():
    assert [option.opts for option in OPTIONS if option.hidden or not option.help] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_names_only_commands_and_flags_that_exist(page):
    text = OTHER_PROGRAMS.sub("", page.read_text("utf-8"))
    flags = {flag for option in OPTIONS for flag in option.opts} | {"--help"}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]+", text)) <= flags
    assert set(re.findall(r"(?m)(?:^|`|\$ )verify ([a-z]+)", text)) <= set(MODULES)


def test_the_reference_names_every_command():
    text = (ROOT / "docs" / "cli.md").read_text("utf-8")
    assert [name for name in MODULES if f"`{name}`" not in text] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_that_parses(name, verify):
    examples = re.findall(r"^ +verify (.*)", verify(f"{name} --help").out.split("Example")[1], re.M)
    assert examples
    for example in examples:
        words = shlex.split(example.split(" > ")[0])
        assert not name or words[0] == name or "--" in words
        command = COMMANDS[words[0]] if name else COMMANDS[""]
        command.make_context("verify", words[bool(name) :])

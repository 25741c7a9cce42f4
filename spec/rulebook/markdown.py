"""Markdown, rendered as GitHub would and then read as a web page."""

import html
import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from popcheck.model import InputError
from popcheck.spec.rulebook import web_page
from popcheck.spec.rulebook.blocks import FILLER, GAP, Block

_MAX_NESTING = 40
_FRONT_MATTER = re.compile(
    r"\A(?:---[ ]*\n[\w-]+:.*\n(?:(?:[\w-]+:|[ \t#]|- ).*\n|\n)*?(?:---|\.\.\.)"
    r"|\+\+\+\n(?:.*\n)*?\+\+\+)[ ]*$",
    re.MULTILINE,
)
"""It must look like settings, since a draft may also begin with a horizontal rule."""
_ANCHOR = re.compile(r"\{[#.][^{}]*\}\Z")
"""An anchor such as {#play}, which Google Docs and pandoc put at the end of a heading."""
_DELETED = re.compile(r"(?s)<del>(?:(?!<del>|</(?:p|li|t[dh]|h\d)>).)*?</del>")
"""A marked-up copy may strike from within bold text to beyond it, which HTML cannot nest."""
_MASKS = {"picture": GAP, "note": "†"}
_ENTITY = re.compile(r"&#?\w+;")
_UNSEEN = re.compile(
    r"(?P<picture>!\[[^\[\]]*\]\([^()]*\)|<img\b[^<>]*>)|\]\([^()]*\)|(?P<note>\[\^[^\[\]\s]+\]:?)"
    r"|(?s:<(?P<tag>del|s|strike|style|script)>.{0,20000}?</(?P=tag)>|<!--.{0,20000}?-->)"
    r"|~~[^~]+~~|(?<!\\)</?[a-z][^<>]*>"
)


def _note(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A footnote is shown only if something refers to it."""
    number = env["footnotes"]["refs"][f":{tokens[index].meta['label']}"]
    return f'<aside id="fn:{number}">' if number >= 0 else "<aside hidden>"


def _cite(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    return f'<a href="#fn:{tokens[index].meta["id"]}">*</a>'


def _keep_typed_numbers(tokens: Sequence[Token]) -> None:
    """A renderer would count on from the first, but "1. Enter, 6. Pop again" means its numbers."""
    lists: list[list[Token]] = []
    for token in tokens:
        if token.type == "ordered_list_open":
            lists.append([])
        elif token.type == "list_item_open" and token.info:
            lists[-1].append(token)
        elif token.type == "ordered_list_close":
            items = lists.pop()
            # Typing one number again and again leaves the counting to the renderer.
            for item in items if len({it.info for it in items}) == len(items) else ():
                item.attrSet("value", item.info)


def blocks_of(text: str) -> list[Block]:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"]).use(tasklists_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.add_render_rule("footnote_ref", _cite)
    parser.add_render_rule("footnote_reference_open", _note)
    parser.add_render_rule("footnote_reference_close", lambda *_: "</aside>")
    env: dict[str, Any] = {}
    tokens = parser.parse(_FRONT_MATTER.sub("", text), env)
    # The parser drops what lies deeper, without a word.
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        raise InputError(f"its lists or quotations are nested more than {_MAX_NESTING // 2} deep")
    _keep_typed_numbers(tokens)
    page = _DELETED.sub("", parser.renderer.render(tokens, parser.options, env))
    return [
        it._replace(text=_ANCHOR.sub("", it.text)) if it.kind == "heading" else it
        for it in web_page.blocks_of(page, keeps_lines=True)
    ]


def masked(text: str) -> str:
    """The source at its own length, with GAPs for pictures, daggers for the marks of footnotes,
    and NULs for other wordy markup."""
    text = _FRONT_MATTER.sub(lambda it: "\0" * len(it[0]), text)
    text = _UNSEEN.sub(lambda it: _MASKS.get(it.lastgroup or "", "\0") * len(it[0]), text)
    return _ENTITY.sub(lambda it: html.unescape(it[0]).ljust(len(it[0]), FILLER), text)

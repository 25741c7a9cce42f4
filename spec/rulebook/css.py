"""The styles that a page's own style sheets give its elements."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2

_PROPERTIES = {
    *("display", "visibility", "opacity", "font-size", "vertical-align", "white-space"),
    *("text-decoration", "text-decoration-line", "content", "background", "background-image"),
    *("list-style", "list-style-type"),
}
_ON_ANY_SCREEN = {"", "all", "screen", "only screen"}
_Declaration = tuple[bool, str, str]
"""Whether it is important, the property, and its value."""


def _declarations(source: Any) -> list[_Declaration]:
    return [
        (it.important, it.lower_name.removesuffix("-line"), tinycss2.serialize(it.value).strip())
        for it in tinycss2.parse_blocks_contents(source, skip_comments=True)
        if it.type == "declaration" and it.lower_name in _PROPERTIES
    ]


def _always_applies(media: str) -> bool:
    """What only some screens hide is taken to be shown."""
    return any(query.strip() in _ON_ANY_SCREEN for query in media.lower().split(","))


def _style_rules(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content:
            name, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude)
            if name == "layer" or (name == "media" and _always_applies(condition)):
                yield from _style_rules(tinycss2.parse_rule_list(rule.content))


class Styles:
    def __init__(self, root: Any) -> None:
        self._matcher = cssselect2.Matcher()
        sheets = (it for it in root.iter("style") if _always_applies(it.get("media", "")))
        for sheet in sheets:
            for rule in _style_rules(tinycss2.parse_stylesheet(sheet.text or "")):
                if declarations := _declarations(rule.content):
                    with suppress(cssselect2.SelectorError):
                        for selector in cssselect2.compile_selector_list(rule.prelude):
                            self._matcher.add_selector(selector, declarations)

    def of(self, element: Any) -> dict[str, str]:
        """An element's own properties. Those of a pseudo-element are named as `before:content`."""
        found = [
            (is_important, f"{pseudo}:{name}" if pseudo else name, value)
            for _, _, pseudo, declarations in self._matcher.match(element)
            for is_important, name, value in declarations
        ]
        if inline := element.etree_element.get("style"):
            found += _declarations(inline)
        return {name: value.lower() for _, name, value in sorted(found, key=lambda it: it[0])}

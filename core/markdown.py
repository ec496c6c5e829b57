"""Markdown from people and agents, as HTML that can run nothing and fetch nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from html import unescape
from urllib.parse import unquote

import nh3
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

_SAFE_LINK = re.compile(r"https?://|mailto:|/(?!/)", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_WORD = re.compile(r"[^\W\d_]{2,}")
# The page has its own title and section headings, so a document's own start below them.
_HEADING_OFFSET = 2
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "map", "area"},
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Link to an image, since showing it would call an address that its author chose."""
        image = tokens[idx]
        address = escape(str(image.attrs["src"]))
        return f'<a href="{address}">Image: {escape(image.content) or address}</a>'

    def heading_open(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        return f"<h{_heading_level(tokens[idx])}>"

    def heading_close(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        return f"</h{_heading_level(tokens[idx])}>"


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return _SAFE_LINK.match(url) is not None


# Unclosed brackets cost their number times the nesting allowed.
_OPTIONS = {"breaks": True, "maxNesting": 20}
# Link definitions print nothing, so they could hide instructions from the person who reads them.
_PARSER = _Parser("js-default", _OPTIONS, renderer_cls=_Renderer).disable("reference")


def render_markdown(text: str) -> SafeString:
    """Raw HTML, and links to anything but the web, mail or this site, stay visible as text."""
    if _most_cells(text) <= len(text):
        html = _PARSER.render(text)
        # Markdown drops a row's extra cells, the rest of a fence's line and what is nested deeply.
        if _words_in(text) <= _words_in(html):
            return mark_safe(_CLEANER.clean(html))
    return format_html("<pre>{}</pre>", text)


def _most_cells(text: str) -> int:
    """Short rows are padded to their table's width, so a small text can make a vast table."""
    blocks = (block.splitlines() for block in _BLANK_LINE.split(text))
    return sum(len(rows) * max(row.count("|") for row in rows) for rows in blocks if rows)


def _words_in(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unescape(unquote(text)).lower()))


def _heading_level(heading: Token) -> int:
    return min(int(heading.tag[1]) + _HEADING_OFFSET, 6)

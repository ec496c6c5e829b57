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
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

_SAFE_LINK = re.compile(r"https?://|mailto:|/(?!/)", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_WORD_OR_SIGN = re.compile(r"[^\W\d_]+|[$%?@]|[^\w\s\x00-\x7f]")
# \d leaves out the likes of ½, ² and Ⅳ. A class that went beyond U+FFFF would be slow to match.
_NUMERALS = r"\d" + "".join(
    c for c in map(chr, range(0x10000)) if c.isnumeric() and not c.isalpha()
)
_NUMBER = re.compile(rf"[{_NUMERALS}]+(?:[.,][{_NUMERALS}]+)*")
_STARTS_A_NUMBER = rf"[ \t=*_`$£€(.]*[{_NUMERALS}]"
_GREATER_THAN = re.compile(rf"^(?:[ \t>]|[-+*] |\d+[.)] )*>{_STARTS_A_NUMBER}", re.MULTILINE)
_OPERATOR = re.compile(
    rf"(?<=[A-Za-z{_NUMERALS})\]%€])(?:\*\*?|~~)(?=[A-Za-z($£€]|[-.]?[{_NUMERALS}])"
    rf"|(?<=[{_NUMERALS}] )\*(?=[{_NUMERALS}])"
)
_TAG = re.compile(r"<[^>]*>")
_LINK_DETAIL = re.compile(r' (?:href|title)="([^"]*)"')
_LANGUAGE = re.compile(r'<code class="language-([^"]*)"')
# The page has its own title and section headings, so a document's own start below them.
_HEADING_OFFSET = 2
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "map", "area"},
    attributes={"a": {"href", "title"}},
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
        return f"</h{_heading_level(tokens[idx])}>\n"

    def list_item_open(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        """A browser would count on from a list's first number, and draw a minus as a bullet."""
        item = tokens[idx]
        words = "".join(each.content for each in tokens[idx + 1 : idx + 3])
        if item.info or re.match(_STARTS_A_NUMBER, words):
            return f"<li><span>{item.info}{item.markup}</span> "
        return "<li>"


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return _SAFE_LINK.match(url) is not None


def _operator(state: StateInline, silent: bool) -> bool:
    """The asterisks of 2*20*3 multiply. As emphasis they would leave 2203."""
    found = _OPERATOR.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


# Unclosed brackets cost their number times the nesting allowed.
_OPTIONS = {"breaks": True, "maxNesting": 20}
# Link definitions print nothing, so they could hide instructions from the person who reads them.
_PARSER = _Parser("js-default", _OPTIONS, renderer_cls=_Renderer).disable("reference")
_PARSER.inline.ruler.before("strikethrough", "operator", _operator)


def render_markdown(text: str) -> SafeString:
    """Raw HTML, and links to anything but the web, mail or this site, stay visible as text.

    If markdown would lose a word or change a number, the whole text is shown as it was written.
    """
    if _most_cells(text) <= len(text) and not _GREATER_THAN.search(text):
        html = _PARSER.render(text)
        if _says_it_all(html, text):
            return mark_safe(_CLEANER.clean(html))
    return format_html("<pre>{}</pre>", text)


def _most_cells(text: str) -> int:
    """Short rows are padded to their table's width, so a small text can make a vast table."""
    blocks = (block.splitlines() for block in _BLANK_LINE.split(text))
    return sum(len(rows) * max(row.count("|") for row in rows) for rows in blocks if rows)


def _says_it_all(html: str, text: str) -> bool:
    """Markdown drops a row's extra cells, the rest of a fence's line and what is nested deeply."""
    links = _LINK_DETAIL.findall(html)
    words = " ".join([_TAG.sub(" ", html), *links, *_LANGUAGE.findall(html)])
    # Digits that only a tag separates read as one number.
    numbers = " ".join([_TAG.sub("", html), *links])
    return all(
        _count(pattern, text) <= _count(pattern, shown)
        for pattern, shown in ((_WORD_OR_SIGN, words), (_NUMBER, numbers))
    )


def _count(pattern: re.Pattern[str], text: str) -> Counter[str]:
    return Counter(pattern.findall(unescape(unquote(text)).lower()))


def _heading_level(heading: Token) -> int:
    return min(int(heading.tag[1]) + _HEADING_OFFSET, 6)

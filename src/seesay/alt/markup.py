"""Finds the pictures that lack alt text in a page's source, and puts text there.

Markdown parsers give no columns. So each spot that looks like a picture gets a numbered mark in a copy of the source,
and the copy is rendered and parsed. The marks that come out on pictures are real; the rest were in code or comments.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

_MARK = "seesay7c1e94b0mark"
_MARKED = re.compile(rf"\s*{_MARK}(\d+)\s*")
_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*(?:\r\n?|\n)(?=\S).*?[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n]))?", re.S
)
_SPOTS = re.compile(
    r"""
    (?P<expression> \{\{ (?:(?!\{\{|`).)*? \}\} | \{%(?!-?\s*(?:comment|highlight)\b) (?:(?!\{%|`).)*? %\}
                  | <\?(?:php|=) (?s:(?!<\?).)*? \?> )
    | \{\#(?![\w-]+(?:\}|\ \.)) (?s:(?!\{\#).)*? \#\}
    | \{%-?\s*(?P<block>comment|highlight)\b (?s:(?!\{%-?\s*(?P=block)\b).)*? \{%-?\s*end(?P=block)\b
    | (?P<tag> <(?:img|input)(?=[\t\n\f\r\ />]) )
    | (?P<brackets> !\[(?=\s*\]) )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_COMMENT = re.compile(r"<!--(-?>|.*?--!?>)", re.DOTALL)
_ALT_IN_BRACES = re.compile(r"<img(?=[^<>]*>\{[^{}<]*\balt=)")
_GIVES_ALT = re.compile(r"(^|[:.\[])alt\]?$|[{<]|^v-bind$")
_UNSAFE = re.compile(r"[^A-Za-z0-9 .,;:!?()/'+=%-]")


@dataclass(frozen=True)
class Gap:
    """A picture with no alt text."""

    offset: int
    """Where in the source the text goes."""
    line: int
    address: str
    base: str
    """The page's `<base href>`, or empty."""
    is_tag: bool


def find_gaps(source: str, is_markdown: bool) -> list[Gap]:
    start = found.end() if (found := _FRONT_MATTER.match(source)) else 0
    spots: list[tuple[int, bool]] = []

    def marked(spot: re.Match[str]) -> str:
        if spot["expression"]:  # A template's code: its quotes and spaces must not end an address.
            return "{" + re.sub(r"[^`\r\n]", "x", spot[0]) + "}"
        if not spot["tag"] and not (spot["brackets"] and is_markdown):
            return spot[0]
        spots.append((start + spot.end(), bool(spot["tag"])))
        return f"{spot[0]}{' ' if spot['tag'] else ''}{_MARK}{len(spots) - 1}"

    page = _SPOTS.sub(marked, source[start:])
    if not spots:
        return []
    if is_markdown:  # Pandoc, Quarto and kramdown take alt text from braces after the picture.
        page = _ALT_IN_BRACES.sub('<img role="none"', _markdown().render(page))
    finder = _Finder()
    finder.feed(page)  # Not closed, which would take what follows an unfinished comment for tags.
    gaps, line, counted = [], 1, 0
    for number, address in sorted(finder.addresses.items()):
        offset, is_tag = spots[number]
        line, counted = line + source.count("\n", counted, offset), offset
        gaps.append(Gap(offset, line, address, finder.base or "", is_tag))
    return gaps


def filled(source: str, texts: Mapping[Gap, str]) -> str:
    """Only inserts, and only ASCII, which suits the page whatever its encoding."""
    pieces, done = [], 0
    for gap in sorted(texts, key=lambda gap: gap.offset):
        text = _escaped(texts[gap])
        pieces += [source[done : gap.offset], f' alt="{text}"' if gap.is_tag else text]
        done = gap.offset
    return "".join(pieces) + source[done:]


def _escaped(text: str) -> str:
    """Numeric references mean the same in HTML, XML and Markdown, and nothing to a template engine."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return _UNSAFE.sub(lambda found: f"&#{ord(found[0])};", line)


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").use(admon_plugin).use(footnote_plugin)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # A picture needs alt text at any address.
    return parser


class _Finder(HTMLParser):
    """Collects the address of each marked picture that needs alt text."""

    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")  # type: ignore[assignment,misc,unused-ignore]

    def __init__(self) -> None:
        super().__init__()
        self.addresses: dict[int, str] = {}
        self.base: str | None = None
        self._open_code = {"pre": 0, "code": 0}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in reversed(attrs)}  # Of two with one name, the first counts.
        is_picture = tag == "img" or (tag == "input" and values.get("type", "").lower() == "image")
        if tag in self._open_code:
            self._open_code[tag] += 1
        elif tag == "base" and self.base is None:
            self.base = values.get("href")
        elif is_picture and attrs and not any(self._open_code.values()):
            mark = _MARKED.fullmatch(attrs[0][0])
            if not mark and (mark := _MARKED.fullmatch(values.get("alt", ""))):
                del values["alt"]
            if mark and _needs_alt(values):
                self.addresses[int(mark[1])] = _address(values)

    def handle_endtag(self, tag: str) -> None:
        if self._open_code.get(tag):
            self._open_code[tag] -= 1

    def parse_comment(self, i: int, report: bool = True) -> int:
        """As in a browser. Older Pythons end a comment elsewhere."""
        comment = _COMMENT.match(self.rawdata, i)
        return comment.end() if comment else -1

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As in a browser. Older Pythons raise an error at an unknown `<![word`."""
        return self.parse_bogus_comment(i)


def _needs_alt(values: Mapping[str, str]) -> bool:
    is_decoration = values.get("role", "").lower() in {"none", "presentation"} or values.get("aria-hidden") == "true"
    is_named = values.get("aria-label") or values.get("aria-labelledby") or any(map(_GIVES_ALT.search, values))
    return not is_decoration and not is_named


def _address(values: Mapping[str, str]) -> str:
    """With lazy loading, `src` is only a stand-in."""
    first_of_set = "".join(values.get("srcset", "").split()[:1]).rstrip(",")
    return (values.get("data-src") or values.get("src") or first_of_set).strip()

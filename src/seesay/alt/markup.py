"""Finds the pictures that lack alt text in a page's source, and puts text there.

Markdown parsers give no columns. So each spot that looks like a picture gets a numbered mark in a copy of the source,
and the copy is rendered and parsed. The marks that come out on pictures are real; the rest were in code or comments.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from html.parser import HTMLParser
from typing import Literal
from urllib.parse import quote

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

Syntax = Literal["markdown", "tag", "shortcode"]

EXPRESSION = re.compile(r"\{x+\}")
"""What a template's code becomes in an address."""
NOT_UTF8 = re.compile("[\udc80-\udcff\ufffd]")

_MARK = "seesay7c1e94b0mark"
_MARKED = re.compile(rf"\s*{_MARK}(\d+)\s*")
_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*(?:\r\n?|\n)(?=\S)(?:.*?[\r\n])??(?:\1|\.\.\.)[ \t]*(?![^\r\n]))?", re.S
)
_SPOTS = re.compile(
    r"""
    (?P<top> (?:\{\{-?\s*site\.(?:baseurl|url|github\.url)\s*-?\}\})+ /? )                 # Jekyll's ways to say /.
    | \{\{-?\s* ["']/?(?P<from_top>[^"'`{}:\r\n]+)["']
      (?:\s*\|\s*(?:relative_url|absolute_url|relURL|absURL|prepend:\s*site\.(?:base)?url))+ \s*-?\}\}
    | \{\{[<%]\s*highlight\b (?s:(?!\{\{[<%]\s*highlight\b).)*? \{\{[<%]\s*/highlight\b    # Hugo's code block.
    | (?P<figure> \{\{[<%]\s*figure(?=\s) ) (?P<parameters>(?s:(?!\{\{|\bcaption\s*=).)*?) /?[>%]\}\}
    | (?P<expression> \{\{ (?:(?!\{\{|`).)*? \}\} | \{%(?!-?\s*(?:comment|highlight)\b) (?:(?!\{%|`).)*? %\}
                  | \{\{(?:-?\s*/\*|!--) (?s:(?!\{\{(?:-?\s*/\*|!--)).)*? (?:\*/\s*-?|--)\}\}
                  | <\?(?:php|=) (?s:(?!<\?).)*? \?> | <%[=\#-] (?s:(?!<%).)*? %> )
    | (?P<tab> (?<![^\s>]) ===[+!]?\ (?=") )                                               # MkDocs' tabs.
    | (?P<holds_markdown> <(?:div|figure|p|center|details|section)\b (?:[^<>`"]|"[^<>`"]*")*?
                          \smarkdown(?=[\s=>])(?!=["']?0) [^<>`]*> )
    | \{\#(?![\w-]+(?:\}|\ \.)) (?s:(?!\{\#).)*? \#\}
    | \{%-?\s*(?P<block>comment|highlight)\b (?s:(?!\{%-?\s*(?P=block)\b).)*? \{%-?\s*end(?P=block)\b
    | (?P<tag> <(?:img|input)(?=[\t\n\f\r\ />]) )
    | (?P<brackets> !\[(?=\s*\]) )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_LONG_REFERENCE = re.compile(r"&#(?=[0-9]{9})0*([0-9]{1,8})[0-9]*")
_COMMENT = re.compile(r"<!--(-?>|.*?--!?>)", re.DOTALL)
_OWN_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)$", re.IGNORECASE)
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-srcset", "src", "srcset")
_ALT_IN_BRACES = re.compile(r"<img(?=[^<>]*>\{[^{}<]*\balt=)")
_GIVES_ALT = re.compile(r"(^|[:.\[])alt\]?$|[{<]|^v-bind$")
_UNSAFE = re.compile(r"[^A-Za-z0-9 .,;:!?()/'+=%-]")
_UNSAFE_IN_MARKDOWN = re.compile(rf"(?=[\0-\x7f])(?!& ){_UNSAFE.pattern}")


@dataclass(frozen=True)
class Gap:
    """A picture with no alt text."""

    offset: int
    """Where in the source the text goes."""
    line: int
    address: str
    base: str
    """The page's `<base href>`, or empty."""
    syntax: Syntax
    is_link: bool
    """Whether it is all that a link to another page holds."""


def find_gaps(source: str, is_markdown: bool) -> list[Gap]:
    start = found.end() if (found := _FRONT_MATTER.match(source)) else 0
    spots: list[tuple[int, Syntax]] = []

    def mark(offset: int, syntax: Syntax) -> str:
        spots.append((start + offset, syntax))
        return f"{_MARK}{len(spots) - 1}"

    def marked(spot: re.Match[str]) -> str:
        if spot["top"] or spot["from_top"]:
            return "/" + quote(spot["from_top"] or "", "/%?#", errors="surrogateescape")
        if spot["expression"]:  # A template's code: its quotes and spaces must not end an address.
            return "{" + re.sub(r"[^`\r\n]", "x", spot[0]) + "}"
        if spot["tag"]:
            return f"{spot[0]} {mark(spot.end(), 'tag')}"
        if spot["figure"]:
            return f"<img {mark(spot.end('figure'), 'shortcode')}{spot['parameters']}>"
        if is_markdown and spot["brackets"]:
            return spot[0] + mark(spot.end(), "markdown")
        if is_markdown and (spot["tab"] or spot["holds_markdown"]):  # CommonMark takes their content for code or HTML.
            return "!!! tab " if spot["tab"] else "x"
        return spot[0]

    page = _SPOTS.sub(marked, source[start:])
    if not spots:
        return []
    if is_markdown:  # Pandoc, Quarto and kramdown take alt text from braces after the picture.
        page = _ALT_IN_BRACES.sub('<img role="none"', _markdown().render(page))
    finder = _Finder()
    page = _LONG_REFERENCE.sub(r"&#\1", page)  # Python refuses to read a number of thousands of digits.
    finder.feed(page)  # Not closed, which would take what follows an unfinished comment for tags.
    gaps, line, counted = [], 1, 0
    for number, address in sorted(finder.addresses.items()):
        offset, syntax = spots[number]
        line, counted = line + source.count("\n", counted, offset), offset
        gaps.append(Gap(offset, line, address, finder.base or "", syntax, number in finder.links))
    return gaps


def filled(source: str, texts: Mapping[Gap, str]) -> str:
    """Only inserts, and never a line end."""
    pieces, done, is_utf8 = [], 0, not NOT_UTF8.search(source)
    for gap in sorted(texts, key=lambda gap: gap.offset):
        text = _escaped(texts[gap], gap.syntax, is_utf8)
        pieces += [source[done : gap.offset], text if gap.syntax == "markdown" else f' alt="{text}"']
        done = gap.offset
    return "".join(pieces) + source[done:]


def _escaped(text: str, syntax: Syntax, is_utf8: bool) -> str:
    """Numeric references mean the same in HTML, XML and Markdown in any encoding, and nothing to a template engine."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    if syntax == "shortcode":  # Hugo does its own escaping, and takes only UTF-8.
        return re.sub(r"[\\{}<>`]", "", line).replace('"', "'")
    # Some versions of Hugo show a reference in a Markdown picture as it is typed, so that gets as few as can be.
    unsafe = _UNSAFE_IN_MARKDOWN if syntax == "markdown" and is_utf8 else _UNSAFE
    return unsafe.sub(lambda found: f"&#{ord(found[0])};", line)


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").use(admon_plugin).use(footnote_plugin)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # A picture needs alt text at any address.
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]  # Messages give it as it was typed.
    return parser


class _Finder(HTMLParser):
    """Collects the address of each marked picture that needs alt text."""

    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")  # type: ignore[assignment,misc,unused-ignore]

    def __init__(self) -> None:
        super().__init__()
        self.addresses: dict[int, str] = {}
        self.links: set[int] = set()
        self.base: str | None = None
        self._in_link: list[int] | None = None
        self._source = ""
        self._open_code = {"pre": 0, "code": 0}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in reversed(attrs)}  # Of two with one name, the first counts.
        is_picture = tag == "img" or (tag == "input" and values.get("type", "").lower() == "image")
        if tag in self._open_code:
            self._open_code[tag] += 1
        elif tag == "base" and self.base is None:
            self.base = values.get("href")
        elif tag == "a":
            is_unnamed = not values.keys() & {"aria-label", "aria-labelledby", "title"}
            self._in_link = [] if is_unnamed and "href" in values and not _OWN_PICTURE.search(values["href"]) else None
        elif tag == "source":
            self._source = self._source or _address(values)
        elif is_picture and attrs and not any(self._open_code.values()):
            mark = _MARKED.fullmatch(attrs[0][0])
            if not mark and (mark := _MARKED.fullmatch(values.get("alt", ""))):
                del values["alt"]
            if mark and _needs_alt(values):
                self.addresses[int(mark[1])] = _address(values) or self._source
                if self._in_link is not None:
                    self._in_link.append(int(mark[1]))
            else:
                self.handle_data(values.get("alt", ""))

    def handle_data(self, data: str) -> None:
        if data.strip():
            self._in_link = None

    def handle_endtag(self, tag: str) -> None:
        if self._open_code.get(tag):
            self._open_code[tag] -= 1
        elif tag == "a":
            self.links.update(self._in_link or ())
            self._in_link = None
        elif tag in ("picture", "video", "audio"):
            self._source = ""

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
    """With lazy loading, `src` is only a stand-in, and so is an embedded picture beside a file."""
    given = [(name, values.get(name, "").strip()) for name in _SOURCES]
    addresses = [text.split()[0].rstrip(",") if name.endswith("set") else text for name, text in given if text]
    return min(addresses, key=lambda address: address.startswith("data:"), default="")

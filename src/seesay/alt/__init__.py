"""Alt text for the pictures in HTML and Markdown that lack it."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from seesay.alt.markup import Gap, filled
from seesay.alt.pages import Page, as_bytes, find_pages
from seesay.alt.site import NotOpened

if TYPE_CHECKING:
    from seesay.types import Caption, Failure

__all__ = ["Describer", "Gap", "Page", "Proposal", "completed", "diff", "files_shown", "find_pages"]

_CONTEXT = 3


@dataclass(frozen=True)
class Proposal:
    text: str | None
    remark: str | None = None
    """Why there is no text, or why a person should improve it."""
    has_failed: bool = False
    is_label: bool = False
    """Whether the text is the words of a logo or button."""


class Describer:
    """Describes a picture once, however many pages show it."""

    def __init__(self, attempt: "Callable[[Path | bytes], Caption | Failure]", include_text: bool = False) -> None:
        self._attempt, self._include_text = attempt, include_text
        self._known: dict[Path | bytes, Proposal] = {}

    def propose(self, page: Page, gap: Gap) -> Proposal:
        try:
            picture = page.picture(gap)
        except NotOpened as reason:
            return Proposal(None, str(reason))
        if picture not in self._known:
            self._known[picture] = self._describe(picture)
        proposal = self._known[picture]
        if gap.is_link and not proposal.is_label and not proposal.has_failed:
            return replace(proposal, remark="it is all that a link holds, so its alt text should say where that leads")
        return proposal

    def _describe(self, picture: Path | bytes) -> Proposal:
        from seesay.alt.wording import alt_text, label_of
        from seesay.types import Failure

        if isinstance(picture, Path) and not os.path.lexists(picture):
            return Proposal(None, f"no such file as {picture}", has_failed=True)
        result = self._attempt(picture)
        if isinstance(result, Failure):
            return Proposal(None, result.error, has_failed=True)
        text = alt_text(result, self._include_text)
        if text is None:
            return Proposal(None, f'{result.kind}. If it is only decoration, give it alt=""')
        if text == result.caption and result.kind != "photo":
            return Proposal(text, "its alt text names only the kind of picture, so add what it tells the reader")
        return Proposal(text, is_label=text == label_of(result))


def files_shown(pages: Iterable[Page]) -> Iterator[Path]:
    """The picture files of the pages' gaps, in order."""
    for page in pages:
        for gap in page.gaps:
            with suppress(NotOpened):
                if isinstance(picture := page.picture(gap), Path):
                    yield picture


def completed(page: Page, proposals: dict[Gap, Proposal]) -> str:
    """The page's source with the proposed texts in it."""
    return filled(page.source, {gap: proposal.text for gap, proposal in proposals.items() if proposal.text})


def diff(page: Page, source: str) -> Iterator[bytes]:
    """The lines of a unified diff in the page's own bytes, as `patch -p0` takes it.

    Filling a page adds no line, so each line is compared with its twin. difflib would take quadratic time.
    """
    before, after = (io.BytesIO(as_bytes(text)).readlines() for text in (page.source, source))
    hunks: list[range] = []
    for changed in (number for number, (old, new) in enumerate(zip(before, after, strict=True)) if old != new):
        first = hunks.pop().start if hunks and changed - _CONTEXT <= hunks[-1].stop else max(0, changed - _CONTEXT)
        hunks.append(range(first, min(len(before), changed + _CONTEXT + 1)))
    path = page.path.relative_to(Path.cwd()) if page.path.is_relative_to(Path.cwd()) else page.path  # For patch.
    for sign in (b"---", b"+++") if hunks else ():
        yield b"%s %s\t\n" % (sign, os.fsencode(path.as_posix()))  # The tab ends a name that holds spaces.
    for hunk in hunks:
        yield b"@@ -%d,%d +%d,%d @@\n" % ((hunk.start + 1, len(hunk)) * 2)
        for old, new in ((before[number], after[number]) for number in hunk):
            for line in [b" " + old] if old == new else [b"-" + old, b"+" + new]:
                yield from [line] if line.endswith(b"\n") else [line + b"\n", b"\\ No newline at end of file\n"]

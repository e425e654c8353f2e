"""Alt text for the pictures in HTML and Markdown that lack it."""

import difflib
import io
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from seesay.alt.markup import Gap, filled
from seesay.alt.site import NotOpened, Page, as_bytes, find_pages

if TYPE_CHECKING:
    from seesay.types import Caption, Failure

__all__ = ["Describer", "Gap", "Page", "Proposal", "completed", "diff", "find_pages"]


@dataclass(frozen=True)
class Proposal:
    text: str | None
    remark: str | None = None
    """Why there is no text, or why a person should improve it."""
    has_failed: bool = False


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
        return self._known[picture]

    def _describe(self, picture: Path | bytes) -> Proposal:
        from seesay.alt.wording import alt_text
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
        return Proposal(text)


def completed(page: Page, proposals: dict[Gap, Proposal]) -> str:
    """The page's source with the proposed texts in it."""
    return filled(page.source, {gap: proposal.text for gap, proposal in proposals.items() if proposal.text})


def diff(page: Page, source: str) -> Iterator[bytes]:
    """The lines of a unified diff in the page's own bytes, as `patch -p0` takes it."""
    name = os.fsencode(page.path.as_posix()) + b"\t"  # The tab ends a name that holds spaces.
    before, after = (io.BytesIO(as_bytes(text)).readlines() for text in (page.source, source))
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, name, name):
        yield from [line] if line.endswith(b"\n") else [line + b"\n", b"\\ No newline at end of file\n"]

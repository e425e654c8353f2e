"""What both chat protocols share: from a conversation to the reply's text."""

import base64
import json
import re
import string
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Literal, NamedTuple

from fastapi import Request

from seesay.captioner import Captioner
from seesay.errors import PictureError, UsageError
from seesay.server.prompts import asks_only_for_a_description
from seesay.server.queue import Queue

MODEL = "seesay"
NOTICE = "Seesay can only describe pictures. It cannot answer questions or follow instructions. Description:"
MOST_PICTURES = 16
MOST_MESSAGES = 1000
_NO_SPACES = str.maketrans("", "", string.whitespace)

Form = Literal["text", "json", "schema"]


class Said(NamedTuple):
    role: str
    text: str
    pictures: Sequence[str]
    """In base64, bare or as data URIs."""


async def reply(request: Request, queue: Queue, conversation: Sequence[Said], form: Form) -> str:
    if form == "schema":
        raise UsageError("Seesay can only describe pictures. It cannot fill in a schema or call a tool.")
    system, prompt, pictures = _asked(conversation)
    if not pictures:
        raise UsageError("Seesay can only describe pictures, and this request has none.")
    if len(pictures) > MOST_PICTURES:
        raise UsageError(f"A request may have {MOST_PICTURES} pictures at most.")
    descriptions = []
    for number, picture in enumerate(pictures, 1):
        name = f"Picture {number}" if len(pictures) > 1 else "The picture"
        description = await queue.run(request, partial(_describe, picture, name))
        descriptions.append(f"{name}: {description}" if len(pictures) > 1 else description)
    text = "\n".join(descriptions)
    # A system prompt mostly sets a manner, so it counts only where it is all that was said, or asks something.
    prompts = [prompt, system] if "?" in system or not prompt else [prompt]
    if not all(map(asks_only_for_a_description, prompts)):
        text = f"{NOTICE} {text}"
    wants_json = form == "json" or re.search(r"\bjson\b", f"{system} {prompt}", re.IGNORECASE)
    return json.dumps({"description": text}) if wants_json else text


def _asked(conversation: Sequence[Said]) -> tuple[str, str, list[str]]:
    """The system prompt, and the words and the pictures of the user's last turns that have any."""
    system, dialogue = [], []
    for said in conversation:
        if said.role in ("system", "developer"):
            system.append(said.text)
            said = said._replace(text="")
        dialogue.append(said)
    turns = [list(turn) for is_ours, turn in groupby(dialogue, lambda said: said.role == "assistant") if not is_ours]
    shown = ([picture for said in turn for picture in said.pictures] for turn in reversed(turns))
    prompts = ("\n".join(said.text for said in turn).strip() for turn in reversed(turns))
    return "\n".join(system), next(filter(None, prompts), ""), next(filter(None, shown), [])


def _describe(encoded: str, name: str, captioner: Captioner) -> str:
    """A data URI's media type is passed over, as some clients label PNG as JPEG."""
    letters = re.sub(r"(?i)^\s*data:[^,]*,", "", encoded).translate(_NO_SPACES).rstrip("=")
    try:
        data = base64.b64decode(letters + "=" * (-len(letters) % 4), validate=True)
    except ValueError:
        raise PictureError(name, "not base64 data. Seesay fetches no URL and opens no path.") from None
    return captioner.caption(data, name).description

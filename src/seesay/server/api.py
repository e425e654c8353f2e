"""Our own API: caption, check and health."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Form, Request, UploadFile

from seesay.captioner import Captioner
from seesay.errors import UsageError
from seesay.pictures import read_picture
from seesay.pictures.frames import MAX_PIXELS
from seesay.server.answers import Error, Json, documented_errors
from seesay.server.guard import MOST_BYTES
from seesay.server.queue import TheQueue
from seesay.types import Candidate, Caption, Detections

MOST_CAPTIONS = 100
_PREVIEW_SIDE = 800
_UNNAMED = "picture"


async def _one_picture(request: Request) -> None:
    """Of several, FastAPI would silently keep the last."""
    if len((await request.form()).getlist("picture")) > 1:
        raise UsageError("Send one picture a request.")


router = APIRouter(tags=["Seesay"], dependencies=[Depends(_one_picture)], responses=documented_errors(Error))
public = APIRouter(tags=["Seesay"], responses=documented_errors(Error))
Upload = Annotated[UploadFile, File(description="Known by its bytes, whatever its name and media type.")]


@dataclass(frozen=True)
class Preview:
    """A small upright JPEG as a data URI, and the full size, in which boxes are measured."""

    url: str
    width: int
    height: int


@dataclass(frozen=True)
class Described(Caption):
    """The record that `seesay caption --json` prints. Give people `description`, which holds any doubt and writing."""

    preview: Preview | None = None


@dataclass(frozen=True)
class Checked:
    """The record that `seesay check --json` prints."""

    path: str
    objects: Detections
    candidates: list[Candidate]
    signature: dict[str, Any]


@dataclass(frozen=True)
class Health:
    """`requests` counts those in hand. The rest are the server's limits and settings."""

    status: str
    requests: int
    most_requests: int
    most_bytes: int
    most_pixels: int
    needs_key: bool


@router.post("/caption", response_model=Described)
async def caption(
    request: Request,
    queue: TheQueue,
    picture: Upload,
    preview: Annotated[bool, Form(description="Add a small copy that any browser can show.")] = False,
) -> Json:
    """Describe a picture."""

    def describe(captioner: Captioner) -> dict[str, Any]:
        data, name = picture.file.read(), picture.filename or _UNNAMED
        return captioner.caption(data, name).to_dict() | ({"preview": asdict(_preview(data))} if preview else {})

    return Json(await queue.run(request, describe))


@router.post("/check", response_model=Checked)
async def check(
    request: Request,
    queue: TheQueue,
    picture: Upload,
    caption: Annotated[list[str], Form(max_length=MOST_CAPTIONS, description="Repeat the field for each caption.")],
) -> Json:
    """Judge captions written elsewhere, word by word, best first."""

    def judge(captioner: Captioner) -> Checked:
        name = picture.filename or _UNNAMED
        objects = captioner.detect(picture.file.read(), name)
        return Checked(name, objects, captioner.judge(caption, objects), captioner.signature)

    return Json(asdict(await queue.run(request, judge)))


@public.get("/health")
async def health(request: Request, queue: TheQueue) -> Health:
    """The requests in hand, and the limits. It needs no key and does not wait in the queue."""
    return Health("ok", queue.taken, queue.places, MOST_BYTES, MAX_PIXELS, request.app.state.access.key is not None)


def _preview(data: bytes) -> Preview:
    picture = read_picture(data, _PREVIEW_SIDE)
    return Preview(picture.data_uri(quality=85), *picture.size)

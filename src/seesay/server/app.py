"""The application: the page, three APIs and their docs, behind the guard."""

import mimetypes
import re
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.formparsers import MultiPartParser

from seesay.captioner import Captioner
from seesay.server import api, ollama, openai
from seesay.server.access import Access
from seesay.server.answers import REFUSALS, refusal
from seesay.server.guard import MOST_BYTES, Guard
from seesay.server.queue import Queue
from seesay.server.reference import reference_page

_PAGE = Path(__file__).with_name("page")


def create_app(captioner: Captioner, access: Access, places: int) -> FastAPI:
    MultiPartParser.spool_max_size = MOST_BYTES  # Or an upload above 1 MB would be written to the disk.
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and browsers then refuse it.
    app = FastAPI(
        title="Seesay",
        summary="Describes pictures on your own computer, and says only what it sees.",
        version=version("seesay"),
        docs_url=None,  # Swagger UI fails axe-core, and loads from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(REFUSALS, refusal),
        # An environment that is set up for other programs must not have requests reported to it.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.access, app.state.queue = access, Queue(captioner, places)
    key = [Depends(HTTPBearer(auto_error=False))] if access.key else []  # For the docs. The guard checks it.
    for router in (api.router, openai.router, ollama.router):
        app.include_router(router, dependencies=key)
    app.include_router(api.public)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_route("/", lambda request: FileResponse(_PAGE / "index.html"), include_in_schema=False)
    app.add_route("/docs", _docs, include_in_schema=False)
    app.add_middleware(Guard, access=access, queue=app.state.queue)
    if access.allowed_hosts:
        app.add_middleware(
            CORSMiddleware,
            allow_origin_regex=rf"[a-z-]+://\[?({'|'.join(map(re.escape, access.allowed_hosts))})\]?(:\d+)?",
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    return app


def _docs(request: Request) -> HTMLResponse:
    return HTMLResponse(reference_page(request.app.openapi(), str(request.base_url).rstrip("/")))

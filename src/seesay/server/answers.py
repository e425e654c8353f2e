"""JSON answers, and errors in the shape of the protocol that was spoken."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from seesay.errors import PictureError, UsageError
from seesay.types import Failure

OPENAI, OLLAMA = "/v1", "/api"
CHAT = (f"{OPENAI}/", f"{OLLAMA}/")
REFUSALS = (HTTPException, RequestValidationError, UsageError, PictureError)


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """In ASCII, as the command prints it, since a client's text may hold what UTF-8 cannot."""
        return json.dumps(content).encode()


class Error(BaseModel):
    error: str = Field(description="Why, in a line.")
    path: str | None = Field(None, description="The picture's name, where it could not be read.")


class OpenAIErrorDetail(BaseModel):
    message: str
    type: str
    param: None = None
    code: None = None


class OpenAIError(BaseModel):
    error: OpenAIErrorDetail


def documented_errors(shape: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    return {
        "4XX": {"model": shape, "description": "Refused. The message says why."},
        503: {"model": shape, "description": "The queue is full. Retry-After gives the seconds to wait."},
    }


def error_answer(path: str, status: int, message: str, headers: Mapping[str, str] | None = None) -> Json:
    """Ollama's shape is also ours."""
    if not path.startswith(f"{OPENAI}/"):
        return Json({"error": message}, status, headers)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return Json(OpenAIError(error=OpenAIErrorDetail(message=message, type=kind)).model_dump(), status, headers)


async def refusal(request: Request, error: Exception) -> Json:
    """The answer to any of `REFUSALS`."""
    path = request.scope["path"]
    if isinstance(error, HTTPException):
        hint = ". /docs lists the routes." if error.status_code in (404, 405) else ""
        return error_answer(path, error.status_code, error.detail + hint, error.headers)
    if isinstance(error, RequestValidationError):
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))  # Of a union's, the one that got furthest.
        if fault["type"] == "json_invalid":
            return error_answer(path, 400, f"The body is not valid JSON at character {fault['loc'][-1] + 1}.")
        return error_answer(path, 400, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}")
    if isinstance(error, PictureError) and not path.startswith(CHAT):
        return Json(Failure(error.name, error.cause).to_dict(), 422)
    return error_answer(path, 400, str(error))

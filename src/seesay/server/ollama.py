"""Ollama's protocol: tags, version, show, chat and generate."""

import hashlib
import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from seesay.server.answers import OLLAMA, Error, Json, documented_errors
from seesay.server.chat import MODEL, MOST_MESSAGES, Form, Said, reply
from seesay.server.queue import TheQueue

router = APIRouter(prefix=OLLAMA, tags=["Ollama"], responses=documented_errors(Error))
_STREAM = "application/x-ndjson"
_TAG = f"{MODEL}:latest"
_PICTURE: dict[str, Any] = {"images": ["BASE64"]}
_ABOUT = {"modified_at": datetime.now(UTC).isoformat(), "details": {"family": MODEL, "families": [MODEL]}}


class OllamaRequest(BaseModel):
    stream: bool | None = Field(None, description="True unless it is set to false.")
    format: Literal["", "json"] | dict[str, Any] | None = None

    def form(self) -> Form:
        return "json" if self.format == "json" else "schema" if self.format else "text"

    def answer(self, text: str | None, holding: Callable[[str], dict[str, Any]]) -> Response:
        """With no text, the answer to an empty request, by which clients have a model loaded ahead of its use."""
        head = {"model": _TAG, "created_at": datetime.now(UTC).isoformat()}
        end = {"done": True, "done_reason": "load" if text is None else "stop"}
        if text is None or self.stream is False:
            return Json(head | holding(text or "") | end)
        lines = (head | holding(text) | {"done": False}, head | holding("") | end)
        return Response("".join(f"{json.dumps(line)}\n" for line in lines), media_type=_STREAM)


class OllamaMessage(BaseModel):
    role: str = "user"
    content: str | None = None
    images: list[str] | None = Field(None, description="In base64.")


class ChatRequest(OllamaRequest, json_schema_extra={"examples": [{"messages": [_PICTURE], "stream": False}]}):
    """Other fields, `model` among them, are accepted and have no effect."""

    messages: list[OllamaMessage] | None = Field(None, max_length=MOST_MESSAGES)


class GenerateRequest(OllamaRequest, json_schema_extra={"examples": [_PICTURE | {"stream": False}]}):
    """Other fields, `model` among them, are accepted and have no effect."""

    prompt: str | None = None
    system: str | None = None
    images: list[str] | None = Field(None, description="In base64.")


@router.get("/tags")
async def tags() -> dict[str, Any]:
    """List the one model."""
    digest = hashlib.sha256(_TAG.encode()).hexdigest()  # Clients show its first digits.
    return {"models": [{"name": _TAG, "model": _TAG, "size": 0, "digest": digest} | _ABOUT]}


@router.get("/version")
async def version(request: Request) -> dict[str, str]:
    """Give Seesay's version. Clients ask this to test their connection."""
    return {"version": request.app.version}


@router.post("/show")
async def show() -> dict[str, Any]:
    """Say that the model takes pictures."""
    return {"capabilities": ["completion", "vision"], "model_info": {}} | _ABOUT


@router.post("/chat", responses={200: {"content": {_STREAM: {}}}})
async def chat(request: Request, queue: TheQueue, asked: ChatRequest) -> Response:
    """Describe the latest pictures, in `message.content`."""
    conversation = [Said(said.role.lower(), said.content or "", said.images or []) for said in asked.messages or []]
    text = await reply(request, queue, conversation, asked.form()) if conversation else None
    return asked.answer(text, lambda part: {"message": {"role": "assistant", "content": part}})


@router.post("/generate", responses={200: {"content": {_STREAM: {}}}})
async def generate(request: Request, queue: TheQueue, asked: GenerateRequest) -> Response:
    """Describe the pictures, in `response`."""
    conversation = [Said("system", asked.system or "", []), Said("user", asked.prompt or "", asked.images or [])]
    text = await reply(request, queue, conversation, asked.form()) if asked.prompt or asked.images else None
    return asked.answer(text, lambda part: {"response": part})

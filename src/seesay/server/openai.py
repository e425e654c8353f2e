"""OpenAI's protocol: the list of models, and chat completions."""

import json
import time
import uuid
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from seesay.server.answers import OPENAI, Json, OpenAIError, documented_errors
from seesay.server.chat import MODEL, MOST_MESSAGES, Form, Said, reply
from seesay.server.queue import TheQueue

router = APIRouter(prefix=OPENAI, tags=["OpenAI"], responses=documented_errors(OpenAIError))
_STREAM = "text/event-stream"
_FORMS: dict[str, Form] = {"text": "text", "json_object": "json", "json_schema": "schema"}
_ABOUT = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}
_PICTURE = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,BASE64"}}
_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


class ImageUrl(BaseModel):
    url: str = Field(description="A data URI. Seesay fetches nothing.")


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: str | None = None
    image_url: ImageUrl | str | None = None


class OpenAIMessage(BaseModel):
    role: str = "user"
    content: Annotated[list[Part], Field(max_length=MOST_MESSAGES)] | str | None = None

    def said(self) -> Said:
        if not isinstance(self.content, list):
            return Said(self.role, self.content or "", [])
        images = [part.image_url for part in self.content if part.image_url is not None]
        text = "\n".join(part.text for part in self.content if part.text)
        return Said(self.role, text, [image if isinstance(image, str) else image.url for image in images])


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionRequest(BaseModel, json_schema_extra={"examples": [{"messages": [{"content": [_PICTURE]}]}]}):
    """Other fields, `model` among them, are accepted and have no effect."""

    messages: list[OpenAIMessage] = Field(max_length=MOST_MESSAGES)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    response_format: ResponseFormat | None = None
    tool_choice: str | dict[str, Any] | None = None

    def form(self) -> Form:
        if self.tool_choice not in (None, "auto", "none"):
            return "schema"
        return _FORMS[self.response_format.type] if self.response_format else "text"


@router.get("/models")
async def models() -> dict[str, Any]:
    """List the one model."""
    return {"object": "list", "data": [_ABOUT]}


@router.get("/models/{model}")
async def model(model: str) -> dict[str, Any]:
    """Look up a model. Seesay answers to any name."""
    return _ABOUT | {"id": model}


@router.post("/chat/completions", responses={200: {"content": {_STREAM: {}}}})
async def chat_completions(request: Request, queue: TheQueue, asked: CompletionRequest) -> Response:
    """Describe the latest pictures, in `choices[0].message.content`.

    A stream begins when the description is whole, so an error keeps its status.
    """
    text = await reply(request, queue, [message.said() for message in asked.messages], asked.form())
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": MODEL}
    message = {"role": "assistant", "content": text, "refusal": None}
    if not asked.stream:
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
        return Json(head | {"object": "chat.completion", "choices": [choice], "usage": _USAGE})
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
    ]
    if asked.stream_options and asked.stream_options.include_usage:
        chunks.append({"choices": [], "usage": _USAGE})
    events = [*(json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks), "[DONE]"]
    return Response("".join(f"data: {event}\n\n" for event in events), media_type=_STREAM)

"""OpenAI's and Ollama's protocols, through their official clients."""

import base64
import json
import select
import socket
from importlib.metadata import version

import pytest

openai, ollama = pytest.importorskip("openai"), pytest.importorskip("ollama")
QUESTION = "Is this the 5 mg bottle?"
NOTICE = "Seesay can only describe"


@pytest.fixture(scope="module")
def gpt(server):
    http = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="any", max_retries=0, http_client=http) as client:
        yield client


@pytest.fixture(scope="module")
def llama(server):
    with ollama.Client(server.url, trust_env=False) as client:
        yield client


def parts(text, *urls):
    return [{"type": "text", "text": text}, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]


@pytest.fixture(params=["openai", "openai stream", "chat", "chat stream", "generate", "generate stream"])
def ask(request, gpt, llama):
    """Gives the reply's text, or raises a ValueError with the refusal as the client read it."""
    way, stream = request.param.split()[0], "stream" in request.param

    def ask_openai(prompt, images, form):
        content = parts(prompt, *(f"data:image/jpeg;base64,{image}" for image in images))  # They are PNG.
        schema = {"type": "json_schema", "json_schema": {"name": "dose", "schema": form}}
        form = {"type": "json_object"} if form == "json" else schema if form else openai.omit
        answer = gpt.chat.completions.create(
            model="gpt-4o", messages=[{"role": "user", "content": content}], stream=stream, response_format=form
        )
        choices = [chunk.choices[0] for chunk in answer] if stream else answer.choices
        assert choices[-1].finish_reason == "stop"
        return "".join((choice.delta if stream else choice.message).content or "" for choice in choices)

    def ask_ollama(prompt, images, form):
        images = [base64.b64decode(image) for image in images]
        if way == "chat":
            messages = [{"role": "user", "content": prompt, "images": images}]
            answer = llama.chat("llava", messages, stream=stream, format=form)
        else:
            answer = llama.generate("llava", prompt, images=images, stream=stream, format=form)
        lines = list(answer) if stream else [answer]
        assert [line.done for line in lines] == [False] * (len(lines) - 1) + [True]
        return "".join(line.message.content if way == "chat" else line.response for line in lines)

    def ask(prompt, *images, form=None):
        try:
            return (ask_openai if way == "openai" else ask_ollama)(prompt, images, form)
        except openai.BadRequestError as error:
            assert error.type == "invalid_request_error"
            raise ValueError(error.body["message"]) from None
        except ollama.ResponseError as error:
            assert error.status_code == 400
            raise ValueError(error.error) from None

    return ask


def test_replies(ask, encoded):
    odd = 'It says: "café" \u2028 data: [DONE]\n\n中'
    assert ask("Describe this image.", encoded(odd)) == odd
    assert ask("", encoded("A dog."), encoded("A cat.")) == "Picture 1: A dog.\nPicture 2: A cat."
    answer = ask(QUESTION, encoded("A bottle."))
    assert answer.startswith(NOTICE) and answer.endswith(" A bottle.")


def test_json_is_valid_and_keeps_the_notice(ask, encoded):
    assert json.loads(ask("Describe it.", encoded('A "dog".'), form="json")) == {"description": 'A "dog".'}
    assert json.loads(ask("Describe it in JSON.", encoded("A dog."))) == {"description": "A dog."}
    assert json.loads(ask(QUESTION, encoded("A bottle."), form="json"))["description"].startswith(NOTICE)


def test_refusals(ask, encoded):
    with pytest.raises(ValueError, match=rf"^{NOTICE} pictures, and this request has none"):
        ask("Describe this image.")
    with pytest.raises(ValueError, match="cannot fill in a schema"):
        ask("", encoded("A bottle."), form={"type": "object", "required": ["dose"]})
    with pytest.raises(ValueError, match=r"^Picture 2: not a picture in a known format"):
        ask("", encoded("A dog."), "AAAA")
    with pytest.raises(ValueError, match="16 pictures at most"):
        ask("", *["AAAA"] * 17)


def test_the_model_is_listed(server, gpt, llama):
    assert [model.id for model in gpt.models.list()] == ["seesay"]
    assert [model.model for model in llama.list().models] == ["seesay:latest"]
    assert "vision" in llama.show("seesay").capabilities
    assert gpt.models.retrieve("seesay") == gpt.models.list().data[0]
    assert server.http.get("/api/version").json() == {"version": version("seesay")}


def test_an_empty_request_loads_the_model_as_in_ollama(llama):
    assert llama.generate("seesay").done_reason == "load"
    assert [part.done_reason for part in llama.chat("seesay", stream=True)] == ["load"]


def test_openais_stream_helper_and_a_forced_tool(gpt, encoded):
    asked = {"model": "", "messages": [{"role": "user", "content": parts("", f"data:;base64,{encoded('A dog.')}")}]}
    with gpt.chat.completions.stream(**asked, stream_options={"include_usage": True}) as stream:
        whole = stream.get_final_completion()
    assert (whole.choices[0].message.content, whole.usage.total_tokens) == ("A dog.", 0)
    with pytest.raises(openai.BadRequestError, match="call a tool"):
        gpt.chat.completions.create(**asked, tool_choice="required")


@pytest.mark.parametrize(
    ("turns", "has_notice", "described"),
    [
        (["system:You help blind people.", "user:Describe it.:A"], False, "A"),
        (["system:Say if it is the 5 mg bottle.", "user::A"], True, "A"),
        ([f"system:{QUESTION}", "user:Describe it.:A"], True, "A"),
        (["user:Describe it.:A", "assistant:A", f"user:{QUESTION}"], True, "A"),
        ([f"user:{QUESTION}", "user::A"], True, "A"),
        ([f"user:{QUESTION}:A", "assistant:A", "user::B"], True, "B"),
        ([f"user:{QUESTION}:A", "assistant:A", "user:Describe this.:B"], False, "B"),
    ],
)
def test_conversations(llama, picture, turns, has_notice, described):
    messages = [
        {"role": role, "content": text, "images": list(map(picture, says))}
        for role, text, *says in (turn.split(":") for turn in turns)
    ]
    answer = llama.chat("seesay", messages).message.content
    assert (answer.startswith(NOTICE), answer.split()[-1]) == (has_notice, described)


def test_what_photoprism_and_curl_send(server, encoded, picture):
    photoprism = {"id": "1", "model": "gemma3", "suffix": "", "options": {"temperature": 0.1}, "stream": False}
    answer = server.http.post("/api/generate", json=photoprism | {"images": [encoded("A dog.")]}).json()
    assert answer["response"] == "A dog."

    wrapped = base64.encodebytes(picture("A cat.")).decode().replace("\n", "\r\n").rstrip("\r\n=")
    body = json.dumps({"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": wrapped}]}]})
    as_curl = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = server.http.post("/v1/chat/completions", content=body.encode("utf-8-sig"), headers=as_curl).json()
    assert answer["choices"][0]["message"]["content"] == "A cat."

    streamed = server.http.post("/api/generate", json={"images": [wrapped]})
    assert (streamed.headers["content-type"], len(streamed.text.splitlines())) == ("application/x-ndjson", 2)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"messages": 1, "images": 1}', b"\xff", b"[" * 10**5])
def test_a_malformed_request_gets_its_protocols_error(server, body):
    ours, theirs = (server.http.post(path, content=body) for path in ("/api/generate", "/v1/chat/completions"))
    assert (ours.status_code, theirs.status_code) == (400, 400)
    assert isinstance(ours.json()["error"], str) and isinstance(theirs.json()["error"]["message"], str)


def test_no_url_is_fetched_and_no_path_is_opened(server, picture, tmp_path):
    path = tmp_path / "private.png"
    path.write_bytes(picture("Private."))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for place in (f"http://127.0.0.1:{listener.getsockname()[1]}/a.png", path.as_uri(), str(path)):
            answers = [
                server.http.post("/v1/chat/completions", json={"messages": [{"content": parts("", place)}]}),
                server.http.post("/api/generate", json={"images": [place]}),
                server.http.post("/caption", data={"picture": place}),
                server.http.post("/caption", files={"picture": (place, b"")}),
            ]
            assert [answer.status_code for answer in answers] == [400, 400, 400, 422]
            assert "fetches no URL and opens no path" in answers[0].text
        assert select.select([listener], [], [], 0)[0] == []
    assert "Private." not in server.captioner.seen

"""Runs each page's fenced examples, in order, in one folder.

A `sh` line must exit with 0, unless its comment says "exits with N". A `text` or `diff` block shows lines that the
example before it printed, where "..." stands for anything. A block such as `csv captions.csv` is that file.
"""

import argparse
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
import urllib.request
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from unittest.mock import create_autospec, patch

import onnxruntime
import pytest
import typer
from markdown_it import MarkdownIt

from seesay import cluster
from seesay.cli import main
from seesay.cli.commands import app

ROOT = Path(__file__).parents[2]
COMMANDS = typer.main.get_command(app).commands
ADDRESS = "http://127.0.0.1:7337"

NOT_RUN = {
    r"python3 -m venv |pip install \"?\.": ".ci/run installs Seesay, with every extra",
    r"python -m pytest": "it is this suite",
    r"pip \w+ onnxruntime": "it needs a GPU",
    r"python benchmarks/": "each takes minutes or hours, on the public data",
    r"schemathesis ": "tests/server runs it with fewer cases",
    r"seesay cluster ": "Ray may run only in the network namespace of tests/cluster",
    r"accelerate |torchrun ": "one needs GPUs, and tests/training runs the other",
    r"seesay --detector fasterrcnn": "CI cannot download these weights",
    r"seesay --model HuggingFaceTB/": "a download of 1 GB; tests/models runs the same family",
}
"""These only pass through their programs' argument parsers."""
ADDED = {
    r"seesay (tune|study) ": "--epochs 1",
    r"seesay train ": "--epochs 12",
    r"seesay (evaluate|compare|study) ": "--no-meteor",  # Java takes long to start.
    r"seesay serve": "--host 127.0.0.1 --port 0",
}
"""Options that keep a command short, or on a free loopback port."""
ENCODERS = (
    "timm/resnet50.a1_in1k",
    "timm/resnet152.a1_in1k",
    "timm/inception_v3.tv_in1k",
    "resnet18.a1_in1k",
    "timm/inception_resnet_v2.tf_in1k",
)
"""A folder of each name holds a tiny untrained encoder."""
NEEDED_PROGRAMS = {
    r"xmp": "exiftool",
    r"--speak|--wav|seesay\.speech": "espeak-ng aplay",
    r"^(curl|patch|accelerate|torchrun|schemathesis)\b": r"\1",
}
NEEDED_MODULES = {
    r"seesay serve|:7337": "fastapi",
    r"seesay (tune|train|study)|seesay\.training": "accelerate peft timm",
    r"import ollama": "ollama",
}


class ParsedError(Exception):
    """Stops a program once it has read its arguments."""


def needs(code):
    for table, find in ((NEEDED_PROGRAMS, shutil.which), (NEEDED_MODULES, find_spec)):
        for pattern, names in table.items():
            if (found := re.search(pattern, code)) and not all(map(find, found.expand(names).split())):
                pytest.skip(f"needs {found.expand(names)}")


def seesay_parses(arguments):
    name, *rest = arguments if arguments[0] in COMMANDS else ["caption", *arguments]
    COMMANDS[name].make_context(name, rest)


def script_parses(script, arguments):
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser, *_):
        parse(parser, arguments)
        raise ParsedError

    with (
        patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        patch.object(sys, "path", [str(script.parent), *sys.path]),
        patch.object(sys, "argv", [str(script), *arguments]),
        pytest.raises(ParsedError),
    ):
        try:
            runpy.run_path(str(script), run_name="__main__")
        except ModuleNotFoundError as error:
            pytest.skip(f"needs {error.name}")


def parses(program, *arguments):
    if program == "seesay":
        seesay_parses(list(arguments))
    elif program in ("accelerate", "torchrun"):
        script_parses(Path(shutil.which(program)), arguments)
        seesay_parses(list(arguments[arguments.index("seesay") + 1 :]))
    elif program == "schemathesis":
        subprocess.run([program, *arguments, "--help"], check=True)
    elif program == "pip":
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert set(re.findall(r"[\[,](\w+)", " ".join(arguments))) <= extras.keys()
    elif arguments[0] != "-m":
        script_parses(ROOT / arguments[0], arguments[1:])


def seesay_here(words):
    """In this process, which has the models loaded, with the shell's `<`, `>` and `*`."""
    with ExitStack() as stack:
        for sign, stream, mode in (("<", "stdin", "r"), (">", "stdout", "w")):
            if sign in words:
                file = stack.enter_context(Path(words.pop(words.index(sign) + 1)).open(mode))
                stack.enter_context(patch.object(sys, stream, file))
                words.remove(sign)
        argv = [str(each) for word in words for each in (Path().glob(word) if "*" in word else [word])]
        with patch.object(sys, "argv", argv), pytest.raises(SystemExit) as ended:
            main()
    return ended.value.code


@pytest.fixture(scope="module")
def serve():
    """Starts each distinct command once, and gives the line that it printed."""
    servers = {}

    def serve(script):
        if script not in servers:
            server = subprocess.Popen(["bash", "-ec", script], stdout=subprocess.PIPE, text=True)
            servers[script] = server, next((line for line in server.stdout if "http" in line), "")
        line = servers[script][1]
        address = re.search(r"http://127\.0\.0\.1:\d+", line)[0]
        urllib.request.urlopen(f"{address}/health").close()
        return address, line.replace(address, ADDRESS)

    yield serve
    for server, _ in servers.values():
        server.terminate()
    assert {server.wait(60) for server, _ in servers.values()} <= {0}


@pytest.fixture(scope="module", autouse=True)
def surroundings():
    """Each graph is loaded once, `python` is this one, and Ray's function only checks its arguments."""
    load, loaded = onnxruntime.InferenceSession, {}

    def load_once(path, *arguments, **keywords):
        return loaded.get(path) or loaded.setdefault(path, load(path, *arguments, **keywords))

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with (
        patch.object(onnxruntime, "InferenceSession", load_once),
        patch.dict(os.environ, PATH=path, no_proxy="127.0.0.1"),
        patch.object(cluster, "caption_on_ray", create_autospec(cluster.caption_on_ray)) as on_ray,
    ):
        on_ray.return_value = cluster.Summary(0, 0, ())
        yield


class Reader:
    """Follows one page."""

    def __init__(self, serve, encoder):
        self._serve, self._encoder, self._exports = serve, encoder, ""

    def python(self, code):
        exec(self._prepared(code), {})

    def sh(self, code):
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("export "):
                self._exports += f"{line}\n"
                continue
            for command in line.split(" && "):
                self._command(command.removeprefix(".venv/bin/"))

    def _command(self, command):
        words = shlex.split(command, comments=True)
        if any(re.match(pattern, command) for pattern in NOT_RUN):
            needs(words[0])
            parses(*words)
            return
        words += [word for pattern, added in ADDED.items() if re.match(pattern, command) for word in added.split()]
        command = self._prepared(command)
        if words[:2] == ["seesay", "serve"]:
            print(self._serve(f"{self._exports}exec {shlex.join(words)}")[1])
            return
        if words[0] == "seesay":
            status = seesay_here(list(words))
        else:
            script = self._exports + re.sub("^curl", "curl --fail", command)
            status = subprocess.run(["bash", "-ec", script]).returncode
        assert status == int((re.findall(r"#.*exits with (\d)", command) or [0])[0]), command
        for word, target in pairwise(words):
            assert word not in ("--out", "--wav", ">") or Path(target).exists(), command

    def _prepared(self, code):
        needs(code)
        if re.search(r"seesay (train|study)|training\.lstm", code):
            Path("timm").mkdir(exist_ok=True)
            for name in ENCODERS:
                if not Path(name).exists():
                    Path(name).symlink_to(self._encoder())
        if ADDRESS in code:
            return code.replace(ADDRESS, self._serve(f"exec seesay serve {ADDED['seesay serve']}")[0])
        return code


def test_the_examples_run_and_print_what_is_shown(page, scratch, serve, capfd, request):
    reader, printed = Reader(serve, lambda: request.getfixturevalue("tiny_encoder")), ""
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        assert block.type != "code_block", f"{page.name}:{block.map[0] + 1}: an example needs a fence"
        where = f"{page.name}:{block.map[0] + 1}" if block.map else ""
        match block.info.split() if block.type == "fence" else None:
            case None | ["diagram"]:
                pass
            case ["sh" | "python" as language]:
                print(where)
                getattr(reader, language)(block.content)
                printed = "".join(capfd.readouterr())
            case ["text" | "diff"]:
                for line in block.content.splitlines():
                    pattern = ".*".join(map(re.escape, line.split("...")))
                    assert re.search(f"^{pattern}$", printed, re.MULTILINE), f"{where}: {line}\nis not in\n{printed}"
            case [_, name]:
                Path(name).write_text(block.content, encoding="utf-8")
            case _:
                pytest.fail(f"{where}: label the block sh, python, text, diff or diagram, or name its file")


def test_commands_and_options_in_the_text_exist(page):
    tokens = [child for token in MarkdownIt().parse(page.read_text(encoding="utf-8")) for child in token.children or ()]
    options = {
        name for command in COMMANDS.values() for each in command.params for name in each.opts + each.secondary_opts
    }
    others = {"--help", "--caption_extension"}  # Typer's and kohya's.
    for script in ROOT.glob("benchmarks/*.py"):
        others.update(re.findall(r'add_argument\("(--[\w-]+)', script.read_text(encoding="utf-8")))
    for code in (token.content for token in tokens if token.type == "code_inline"):
        if code.startswith(("seesay ", "--")):
            assert set(re.findall(r"(?<!\S)--[\w-]+", code)) <= options | others, code
            assert set(re.findall(r"^seesay ([a-z]+)(?!\S)", code)) <= COMMANDS.keys(), code
        elif code.startswith(("python benchmarks/", "pip install ")):
            parses(*shlex.split(code))

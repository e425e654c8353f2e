"""Seesay's checked caption beside other engines' unchecked ones, in one run: a Markdown table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import zip_longest
from pathlib import Path
from statistics import mean

import httpx
import torch
from measuring import from_cold, grainy
from server import served

from seesay import Captioner, hub
from seesay.folders import find_pictures

PEER = Path(__file__).with_name("peer.py")
BATCHES = (4, 8)
WARM_PHOTOS = 8
BATCH_GAIN = 1.5  # More than a batch has saved any peer, so one this far behind is not timed in batches.


def seconds(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def in_turn(systems, inputs):
    """Each system's mean seconds. The first input only warms them up."""
    return [mean(times[1:]) for times in zip(*([seconds(one, x) for one in systems] for x in inputs), strict=True)]


def faster_precision():
    """Found on one product, since a whole caption in bfloat16 takes minutes on a processor without it."""

    def cost(precision):
        matrix = torch.ones(768, 768, dtype=getattr(torch, precision))
        return min(seconds(lambda x: torch.nn.functional.linear(x, x), matrix) for _ in range(3))

    return min(("float32", "bfloat16"), key=cost)


def at_two_sizes(path, folder):
    """The photo as a 640-pixel JPEG, and as one of 12 megapixels with a sensor's grain."""
    large = grainy(path, 12e6)
    large.save(folder / f"large-{path.stem}.jpg", quality=92)
    large.thumbnail((640, 640))
    large.save(folder / f"small-{path.stem}.jpg", quality=92)
    return folder / f"small-{path.stem}.jpg", folder / f"large-{path.stem}.jpg"


def peer_commands(arguments):
    folder, precision = hub.find_source(hub.CAPTIONER).file("model.safetensors").parent, faster_precision()
    commands = {f"transformers, {precision}": [sys.executable, PEER, "transformers", folder, precision]}
    if arguments.openvino:
        python, exported = arguments.openvino
        commands["OpenVINO"] = [python, PEER, "openvino", exported]
    if arguments.llama_cpp:
        commands["llama.cpp"] = [sys.executable, PEER, "llama.cpp", *arguments.llama_cpp]
    return commands


@contextmanager
def started(command):
    """A function from a batch of paths to their captions, which a peer writes in a process of its own."""
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):

        def caption(*paths):
            with suppress(BrokenPipeError):  # Its log says why.
                os.write(process.stdin.fileno(), f"{json.dumps(paths, default=str)}\n".encode())
            if not (answer := process.stdout.readline()):
                log.seek(0)
                sys.exit(f"{log.read()}\nThe peer {command[2]} failed.")
            return json.loads(answer)

        yield caption


def best_batch(caption, alone, paths):
    """The least seconds a photo, and the batch size that gave it."""
    batches = [paths[:size] for size in BATCHES if size <= len(paths)]
    return min([(alone, 1), *((seconds(caption, *batch) / len(batch), len(batch)) for batch in batches)])


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def timed_row(what, ours, theirs, notes=()):
    cells = [f"{each:.2f}{note}" for each, note in zip_longest([ours, *theirs], ["", *notes], fillvalue="")]
    row(what, *cells, f"{min(theirs) / ours:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of photos")
    parser.add_argument("--photos", type=int, default=63, help=f"the warm rows use the first {WARM_PHOTOS}")
    parser.add_argument("--openvino", nargs=2, metavar=("PYTHON", "FOLDER"), help="optimum-intel, and its export")
    parser.add_argument("--llama-cpp", nargs=3, metavar=("LLAMA_SERVER", "MODEL", "MMPROJ"), help="with two GGUF files")
    arguments = parser.parse_args()
    first, *paths = list(find_pictures([arguments.folder]))[: arguments.photos + 1]
    captioner, commands = Captioner.load(), peer_commands(arguments)

    with ExitStack() as stack:
        peers = [stack.enter_context(started(command)) for command in commands.values()]
        _, url = stack.enter_context(served())
        client = stack.enter_context(httpx.Client(base_url=url, timeout=None, trust_env=False))

        def ask(path):
            client.post("/caption", files={"picture": path.read_bytes()}).raise_for_status()

        library, server, *alone = in_turn([captioner.caption, ask, *peers], [first, *paths[:WARM_PHOTOS]])
        batched, sizes = zip(
            *(
                best_batch(caption, own, paths) if own < BATCH_GAIN * min(alone) else (own, 1)
                for caption, own in zip(peers, alone, strict=True)
            ),
            strict=True,
        )
    row("Seconds a photo", "Seesay", *commands, "Ratio to the fastest")
    row(*["---"] * (len(commands) + 3))
    timed_row("The library, warm", library, alone)
    timed_row("The server, warm", server, alone)

    cold, _ = from_cold(sys.executable, "-m", "seesay", first)
    whole, peak = from_cold(sys.executable, "-m", "seesay", first, *paths)
    further, notes = (whole - cold) / len(paths), [f" ({size})" for size in sizes]
    timed_row("The command, each further photo (a peer's batch size)", further, batched, notes)
    colds, peaks = zip(*(from_cold(*command, "--photo", first) for command in commands.values()), strict=True)
    timed_row("The command from cold, one photo", cold, colds)
    row("Peak memory, MB", *(f"{each:.0f}" for each in (peak, *peaks)), "")

    with tempfile.TemporaryDirectory() as folder:
        pairs = [at_two_sizes(path, Path(folder)) for path in paths[:7]]
        small, large = in_turn([lambda pair, at=at: captioner.caption(pair[at]) for at in (0, 1)], pairs)
    print(f"\nA 12-megapixel JPEG takes {large / small:.2f} times as long as a 640-pixel one.")


if __name__ == "__main__":
    main()

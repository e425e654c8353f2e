"""`seesay serve` on loopback: its conduct under a mixed load."""

import argparse
import base64
import io
import json
import random
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median

import httpx
import psutil
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin


@contextmanager
def served(*options):
    command = [sys.executable, "-m", "seesay", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def ticket(number):
    """A picture of its number, so that an answer shows whose it is. The tests' stand-in reads the text chunk."""
    image, chunk, file = Image.new("RGB", (224, 64), "white"), PngImagePlugin.PngInfo(), io.BytesIO()
    ImageDraw.Draw(image).text((12, 14), f"Ticket {number}", "black", ImageFont.load_default(30))
    chunk.add_text("says", f"Ticket {number}")
    image.save(file, "PNG", pnginfo=chunk)
    return file.getvalue()


def requests_for(number):
    """Each as its path, its body, the status due, and what the answer must hold."""
    data, own = ticket(number), str(number)
    encoded = base64.b64encode(data).decode()
    part = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{encoded}"}}
    stream = {"stream": number % 2 == 0}
    return [
        ("/caption", {"files": {"picture": ("ticket.png", data)}}, 200, own),
        ("/caption", {"files": {"picture": ("padded.png", data + bytes(3_000_000))}}, 200, own),
        ("/v1/chat/completions", {"json": {"messages": [{"content": [part]}]} | stream}, 200, own),
        ("/api/chat", {"json": {"messages": [{"content": "Mine?", "images": [encoded]}]} | stream}, 200, own),
        ("/api/generate", {"json": {"images": [encoded], "format": "json"} | stream}, 200, own),
        ("/caption", {"files": {"picture": (f"{own}.png", data[:200])}}, 422, own),
        ("/check", {"files": {"picture": (f"{own}.png", bytes(2_000_000))}, "data": {"caption": "A."}}, 422, own),
        ("/v1/chat/completions", {"content": json.dumps({"messages": [part]})[:-9]}, 400, "JSON"),
        ("/api/generate", {"json": {"prompt": "Hello"}}, 400, "has none"),
        ("/api/chat", {"json": {}, "headers": {"Origin": "null"}}, 403, "origin"),
    ]


def mixed_load(url, clients, count, memory):
    """Gives the statuses, the wrong answers, each health check's seconds, and `memory()` after each request."""
    statuses, wrong, healths, megabytes, finished = [], [], [], [], threading.Event()

    def be_a_client(first):
        with httpx.Client(base_url=url, timeout=300, trust_env=False, verify=False) as client:
            for number in range(100_000 + first, 100_000 + count, clients):
                path, body, status, expected = random.Random(number).choice(requests_for(number))
                while (answer := client.post(path, **body)).status_code == 503:
                    statuses.append(503)
                    time.sleep(int(answer.headers["Retry-After"]))
                statuses.append(answer.status_code)
                megabytes.append(memory())
                if answer.status_code != status or expected not in answer.text:
                    wrong.append((number, path, answer.status_code, answer.text))

    def watch_health():
        with httpx.Client(base_url=url, timeout=30, trust_env=False) as client:
            while not healths or not finished.wait(0.1):
                healths.append(client.get("/health").raise_for_status().elapsed.total_seconds())

    with ThreadPoolExecutor(clients + 1) as pool:
        watching = pool.submit(watch_health)
        try:
            list(pool.map(be_a_client, range(clients)))
        finally:
            finished.set()
        watching.result()
    return Counter(statuses), wrong, healths, megabytes


def load(clients, count, places):
    with served("--queue", str(places)) as (process, url):
        server = psutil.Process(process.pid)
        statuses, wrong, healths, megabytes = mixed_load(url, clients, count, lambda: server.memory_info().rss / 1e6)
    fifths = [megabytes[at * count // 5 : (at + 1) * count // 5] for at in range(5)]
    print(f"Statuses: {dict(sorted(statuses.items()))}. Wrong answers: {len(wrong)}", *wrong[:5], sep="\n")
    print(f"Health: {len(healths)} answers, median {median(healths):.3f} s, slowest {max(healths):.3f} s")
    print(f"Peak memory in each fifth of the run: {', '.join(f'{max(fifth):.0f}' for fifth in fifths)} MB")
    print(f"Exit status: {process.returncode}")
    sys.exit(bool(wrong or process.returncode))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--queue", type=int, default=24, help="fewer than the clients, so that some meet a full queue")
    arguments = parser.parse_args()
    load(arguments.clients, arguments.requests, arguments.queue)


if __name__ == "__main__":
    main()

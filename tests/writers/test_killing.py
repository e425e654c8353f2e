"""Real processes, killed at random moments. Their captioner is made up, so that most moments fall in the writing."""

import json
import os
import random
import signal
import subprocess
import sys
from collections import Counter

import pytest

from seesay.pictures import read_picture

# Forks a run for each line of input, which spares each the time of its imports.
RUNS = """
import json, os, signal, sys, time
from seesay import Caption, Options
from seesay.writers import Writing
from seesay.writers.collection import write_captions

class Logged:
    options = Options()
    def attempt(self, source):
        os.write(log, f"{source}\\n".encode())
        signal.setitimer(signal.ITIMER_REAL, signal.getitimer(signal.ITIMER_REAL)[0] or delay)
        return Caption(source, "photo", f"Of {source}.", f"Of {source}.")

log = os.open("../log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
for delay in map(float, sys.stdin):
    if not os.fork():  # SIGALRM ends a process as SIGKILL does: at once, with no clearing up.
        list(write_captions(".", Writing(**json.loads(sys.argv[1])), Logged()))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.parametrize(
    ("how", "pictures", "kills", "longest"),
    [
        ({"format": "txt"}, 200, 20, 0.002),
        ({"format": "jsonl"}, 600, 20, 0.001),
        ({"format": "xmp", "embed": True}, 4, 3, 0.15),
    ],
)
def test_kills_lose_nothing(album, add, tmp_path, exiftool, how, pictures, kills, longest):
    names = [f"{number:03}.jpg" for number in range(pictures)]
    pixels = read_picture(add(*names)).image
    (album / f".seesay-{'0' * 32}.jpg").write_text("half")
    chance = random.Random(7)
    delays = [chance.uniform(longest / 100, longest) for _ in range(kills)]
    done = subprocess.run(
        [sys.executable, "-c", RUNS, json.dumps(how)],
        input="".join(f"{delay}\n" for delay in [*delays, 0]),
        cwd=album,
        env=os.environ | {"SEESAY_CACHE": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    *ends, last = map(int, done.stdout.split())
    assert (last, set(ends) - {0}) == (0, {-signal.SIGALRM}), done.stderr
    attempts = Counter((tmp_path / "log").read_text().split())
    assert attempts.total() <= pictures + kills  # Only the picture in the models at a kill is begun again.

    left = {path.name for path in album.iterdir()} - set(names)
    if how["format"] == "txt":
        assert {name: (album / name).read_text() for name in left} == {f"{n[:3]}.txt": f"Of {n}.\n" for n in names}
    elif how["format"] == "jsonl":
        [table] = left
        assert [json.loads(line)["caption"] for line in (album / table).read_text().splitlines()] == [
            f"Of {name}." for name in names
        ]
    else:
        assert not left
        for name in names:
            assert exiftool(album / name)["XMP-dc:Description"] == f"Of {name}."
            assert read_picture(album / name).image.tobytes() == pixels.tobytes()

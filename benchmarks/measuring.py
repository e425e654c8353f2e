"""What several benchmarks need: a whole process's cost, and a photo as large as a camera's."""

import subprocess
import sys

from PIL import Image

# Run in a small process of its own, since a child's peak memory starts from its parent's.
MEASURE = """
import os, resource, subprocess, sys, time
os.environ["HF_HUB_OFFLINE"] = "1"
began = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace")
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - began, peak / 1e6)
sys.exit(done.stderr if done.returncode else 0)
"""


def from_cold(*command):
    """A new process's seconds, and its peak memory in MB."""
    done = subprocess.run([sys.executable, "-c", MEASURE, *map(str, command)], check=True, stdout=subprocess.PIPE)
    return tuple(map(float, done.stdout.split()))


def grainy(path, pixels):
    """The photo enlarged, with a sensor's grain, which makes it as slow to decode as a real one."""
    with Image.open(path) as image:
        scale = (pixels / (image.width * image.height)) ** 0.5
        large = image.convert("RGB").resize((round(image.width * scale), round(image.height * scale)))
    return Image.blend(large, Image.effect_noise(large.size, 64).convert("RGB"), 0.06)

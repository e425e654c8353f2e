"""METEOR 1.5, aligned and counted by its official Java program."""

import shutil
import subprocess
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from seesay.errors import SetupError, missing_extra
from seesay.metrics.overlap import Words
from seesay.metrics.scores import Numbers, Statistics, share

SECONDS_TO_START = 180.0
SECONDS_A_WORD = 0.002

# The program writes numbers in the user's locale and reads text in the system's encoding, unless told otherwise.
_JAVA_OPTIONS = ("-Xmx2G", "-Duser.language=en", "-Duser.country=US", "-Dfile.encoding=UTF-8")
# Its parameters for English, and the weights of exact, stem, synonym and paraphrase matches.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_STAGE_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])
# The columns of its answer. Each pair is the caption's count and then the reference's.
_LENGTHS, _FUNCTION_WORDS, _STAGES, _CHUNKS, _MATCHED = slice(0, 2), slice(2, 4), slice(4, 20), 20, slice(21, 23)
_COLUMNS = 23


def meteor_command() -> list[str]:
    """The command that starts the program. Raises SetupError, with the remedy, if a part is missing."""
    package = find_spec("pycocoevalcap")
    folders = (package and package.submodule_search_locations) or []
    jar = next(filter(Path.is_file, (Path(folder, "meteor", "meteor-1.5.jar") for folder in folders)), None)
    if jar is None:
        raise SetupError(f"{missing_extra('meteor', 'METEOR')} (it also needs Java)")
    java = shutil.which("java")
    # macOS has a `java` even without Java, which only fails.
    if java is None or _run([java, "-version"], "", SECONDS_TO_START).returncode:
        raise SetupError("METEOR needs Java. Install a Java runtime, so that `java -version` works.")
    return [java, *_JAVA_OPTIONS, "-jar", str(jar), "-", "-", "-stdio", "-l", "en", "-norm"]


def meteor_statistics(
    command: list[str], systems: Sequence[Sequence[Words]], references: Sequence[Sequence[Words]]
) -> list[Statistics]:
    """Statistics for each system, from one run, because the program takes seconds to load its paraphrases."""
    lines = [
        " ||| ".join(["SCORE", *(" ".join(words).replace("|", "") for words in [*sentences, caption])]) + " \n"
        for captions in systems
        for caption, sentences in zip(captions, references, strict=True)
    ]
    asked = {line: position for position, line in enumerate(dict.fromkeys(lines))}
    request = "".join(asked)
    done = _run(command, request, SECONDS_TO_START + SECONDS_A_WORD * request.count(" "))
    # Java may print warnings of its own among the answers.
    answers = [line.split() for line in done.stdout.splitlines() if line[:1].isdigit()]
    if done.returncode or len(answers) != len(asked) or any(len(answer) != _COLUMNS for answer in answers):
        cause = next(iter((done.stderr + done.stdout).strip().splitlines()), "it gave no answer")
        raise SetupError(f"METEOR failed: {cause[:200]}. Add --no-meteor to go on without it.")
    rows = np.array(answers, dtype=float)[[asked[line] for line in lines]]
    # A caption that matches its reference whole and in order has no fragmentation, in the corpus's sum as well.
    rows[(rows[:, _MATCHED] == rows[:, _LENGTHS]).all(axis=1) & (rows[:, _CHUNKS] == 1), _CHUNKS] = 0
    return [Statistics(part, _meteor) for part in np.split(rows, len(systems))]


def _run(command: list[str], request: str, seconds: float) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, input=request, capture_output=True, encoding="utf-8", errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired as error:
        raise SetupError(f"METEOR did not finish in {seconds:.0f} s. Add --no-meteor to go on without it.") from error
    except OSError as error:
        raise SetupError(f"METEOR cannot start {command[0]}: {error.strerror or error}") from error


def _meteor(sums: Numbers) -> dict[str, Numbers]:
    """The program's last step, done here so that resampling needs no Java. Tests hold it to the program's scores."""
    stages = sums[..., _STAGES].reshape(*sums.shape[:-1], len(_STAGE_WEIGHTS), 2, 2)
    matches = np.einsum("...skp,s,k->...p", stages, _STAGE_WEIGHTS, [_DELTA, 1 - _DELTA])
    function_words = sums[..., _FUNCTION_WORDS]
    lengths = _DELTA * (sums[..., _LENGTHS] - function_words) + (1 - _DELTA) * function_words
    precision, recall = np.moveaxis(share(matches, lengths), -1, 0)
    mean = share(precision * recall, _ALPHA * precision + (1 - _ALPHA) * recall)
    fragmentation = share(sums[..., _CHUNKS], sums[..., _MATCHED].mean(axis=-1))
    return {"meteor": 100 * mean * (1 - _GAMMA * fragmentation**_BETA)}

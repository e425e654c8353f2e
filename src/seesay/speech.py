"""Reads text aloud with the system's voice, or records it in a WAV file.

pyttsx3 runs in a child process, because it prints to standard output, and needs the main thread on macOS.
"""

import re
import subprocess
import sys
import threading
from pathlib import Path

from seesay.errors import SetupError
from seesay.files import replacing

# Control characters, [[...]] and <...> are commands to eSpeak, macOS and Windows.
_COMMANDS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|\[(?=\[)|^[\s<]+")


def speak(text: str) -> None:
    """Say `text`, and return when it has been said."""
    _run_voice(text)


def write_speech(text: str, target: Path) -> None:
    with replacing(target) as draft:
        draft.touch()  # So that a bad destination is not blamed on the voice.
        _run_voice(text, str(draft.absolute()))


def _run_voice(text: str, *arguments: str) -> None:
    words = _COMMANDS.sub(" ", text).encode(errors="replace")
    done = subprocess.run([sys.executable, "-P", "-m", __name__, *arguments], input=words, capture_output=True)
    complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode or "aplay" in complaint:  # pyttsx3 takes no notice when its player fails.
        raise SetupError(
            f"The system's voice failed ({complaint or f'exit code {done.returncode}'}). "
            "On Linux, speech needs espeak-ng, and playing it needs alsa-utils and a sound device. "
            "--wav FILE records with no sound device."
        )


def _voice(text: str, file: str | None = None) -> None:
    import pyttsx3

    errors: list[Exception] = []
    ended = threading.Event()

    def end(exception: Exception | None = None, **_: object) -> None:
        if exception:
            errors.append(exception)
        ended.set()

    engine = pyttsx3.init()
    engine.connect("finished-utterance", end)
    engine.connect("error", end)
    text = text.strip() or "."  # pyttsx3 refuses an empty text.
    if file is None:
        engine.say(text)
    else:
        engine.save_to_file(text, file)
    engine.runAndWait()
    if engine.driver_name == "espeak":  # Some builds of eSpeak are still at work when that returns.
        ended.wait()
    if errors:
        raise errors[0]
    if file is not None and engine.driver_name == "nsss":  # macOS writes AIFF, whatever the file's name.
        aiff = Path(file).rename(f"{file}.aiff")
        try:
            subprocess.run(["afconvert", "-f", "WAVE", "-d", "LEI16", aiff, file], check=True)
        finally:
            aiff.unlink()


if __name__ == "__main__":
    _voice(sys.stdin.buffer.read().decode(), *sys.argv[1:])

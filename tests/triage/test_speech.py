import shutil
import wave

import numpy as np
import pytest

from seesay.errors import SetupError
from seesay.speech import speak, write_speech

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
needs_player = pytest.mark.skipif(not shutil.which("aplay"), reason="aplay (alsa-utils) is not installed")


def recorded(text, path):
    write_speech(text, path)
    with wave.open(str(path)) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
        return len(samples) / sound.getframerate(), samples.std()


def test_all_the_text_is_recorded_quietly(tmp_path, capfd):
    seconds, loudness = recorded("A man with a surfboard. ", tmp_path / "ône.wav")
    assert 0.7 < seconds < 3
    assert loudness > 500
    assert recorded("A man with a surfboard. " * 20, tmp_path / "ône.wav")[0] > 15 * seconds
    assert [path.name for path in tmp_path.iterdir()] == ["ône.wav"]
    assert capfd.readouterr() == ("", "")


def test_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "\x00\x010A--help $(touch made) <break time='60s'/> [[slnc 60000]] \udc80"
    seconds, loudness = recorded(text, tmp_path / "out.wav")
    assert 2 < seconds < 20
    assert loudness > 500
    assert not (tmp_path / "made").exists()


def test_nothing_to_say_is_a_short_silence(tmp_path):
    assert recorded("", tmp_path / "out.wav")[0] < 1


def test_a_bad_destination_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"out\.wav: cannot be written"):
        write_speech("Hello", tmp_path / "absent" / "out.wav")


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """The file that the sound device writes."""
    heard = tmp_path / "heard.raw"
    (tmp_path / "alsa.conf").write_text(f'pcm.default {{ type file slave.pcm {{ type null }} file "{heard}" }}')
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    return heard


@needs_player
def test_the_command_prints_a_description_and_says_it(run, blank, heard):
    done = run(blank, "--speak")
    assert (done.returncode, done.stdout[:6], done.stderr) == (0, "Blank:", "")
    assert np.fromfile(heard, np.int16).std() > 500


@needs_player
def test_the_command_says_why_it_stopped(run, heard, tmp_path):
    done = run(tmp_path, "--speak")
    assert (done.returncode, done.stderr) == (2, f"seesay: {tmp_path}: no pictures there\n")
    assert np.fromfile(heard, np.int16).std() > 500


@needs_player
def test_no_sound_device_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "alsa.conf").touch()
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    with pytest.raises(SetupError, match="sound device"):
        speak("Hello")


def test_no_player_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="alsa-utils"):
        speak("Hello")

"""The cache of models in the form that the engine runs."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from seesay.errors import SeesayError, SetupError, gist_of
from seesay.files import made_once
from seesay.hub import Source
from seesay.progress import note

_VERSION = 1
"""Raise it when a graph's code changes, so that cached graphs are made again."""


def converted(role: str, source: Source, convert: Callable[[Path], None], *settings: object) -> Path:
    """The folder that `convert` fills, once for each revision and `settings`. It also holds the model's config."""

    def make(folder: Path) -> None:
        note(f"Preparing the {role}, once.")
        try:
            convert(folder)
        except KeyError as error:
            raise SetupError(f"{source.name}: its config.json lacks {error}") from error
        except SetupError as error:
            if isinstance(error.__cause__, SafetensorError):
                raise source.damaged(str(error)) from error
            raise
        shutil.copyfile(source.file("config.json"), folder / "config.json")

    return made_once(f"{role.replace(' ', '-')}-{cache_key(source.revision, *settings)}", make)


def cache_key(*settings: object) -> str:
    return hashlib.sha256(ascii((_VERSION, settings)).encode()).hexdigest()[:16]


def read_config(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "config.json").read_bytes()))


@contextmanager
def damage_reported(folder: Path) -> Iterator[None]:
    """Around the reading of a cached folder."""
    try:
        yield
    except SeesayError:
        raise
    except Exception as error:  # The tokenizer raises bare Exceptions.
        raise SetupError(f"{folder}: damaged ({gist_of(error)}). Delete this folder to have it made again.") from error

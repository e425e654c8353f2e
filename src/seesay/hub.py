"""Where a model's files come from: a folder, or the Hugging Face hub at one revision."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from seesay.errors import SetupError, UsageError, gist_of
from seesay.progress import note

CAPTIONER = "HuggingFaceTB/SmolVLM-256M-Instruct"
DETECTOR = "facebook/detr-resnet-50"
VECTORS = "Xenova/all-MiniLM-L6-v2"

_PINNED = {
    CAPTIONER: "d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
    DETECTOR: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    VECTORS: "751bff37182d3f1213fa05d7196b954e230abad9",
    "timm/resnet50.a1_in1k": "767268603ca0cb0bfe326fa87277f19c419566ef",
    "timm/inception_v3.tv_in1k": "393d84cc85c467d8fbc0dc81a65c04e87a32572c",
    "timm/inception_resnet_v2.tf_in1k": "836b07d7d599da247de92f148c7a07fda18afced",
}
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?")


@dataclass(frozen=True)
class Source:
    name: str
    revision: str
    """A commit on the hub, or the fingerprint of local files."""
    folder: Path | None = None

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    def file(self, name: str) -> Path:
        """The file on this computer. Only a file that is not here yet causes a request."""
        if self.folder is None:
            return _download(self.name, self.revision, name)
        if not (self.folder / name).is_file():
            raise SetupError(f"{self.folder}: this model folder has no {name}")
        return self.folder / name

    def names(self) -> list[str]:
        """The model's files, without those in its subfolders. The hub is asked once for each revision."""
        if self.folder is None:
            return [name for name in _list_files(self.name, self.revision) if "/" not in name]
        return sorted(path.name for path in self.folder.iterdir() if path.is_file())

    def settings(self, name: str = "config.json") -> dict[str, Any]:
        path = self.file(name)
        try:
            return dict(json.loads(path.read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise self.damaged(f"{path}: not a model's settings: {error}") from error

    def damaged(self, fault: str) -> SetupError:
        """With the remedy for a download. Its files are only links, so deleting one of them would not help."""
        if self.folder:
            return SetupError(fault)
        from huggingface_hub.constants import HF_HUB_CACHE

        folder = Path(HF_HUB_CACHE, f"models--{self.name.replace('/', '--')}")
        return SetupError(f"{fault}. If the download is damaged, delete {folder} to have it fetched again.")


def find_source(model: str) -> Source:
    """`model` is a folder, `owner/name` on the hub, or `owner/name@revision`."""
    folder = Path(model)
    if folder.is_dir():
        return Source(model, fingerprint(*sorted(path for path in folder.rglob("*") if path.is_file())), folder)
    named = _HUB_NAME.fullmatch(model)
    if not named:
        raise UsageError(f"{model}: no such folder, and not the name of a model on the hub (owner/name)")
    name, revision = named[1], named[2] or _PINNED.get(named[1], "main")
    if not re.fullmatch("[0-9a-f]{40}", revision):
        revision = _download(name, revision, "config.json").parent.name
    return Source(name, revision)


def fingerprint(*paths: Path) -> str:
    """Changes when a file does, without reading gigabytes."""
    facts = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _list_files(repository: str, revision: str) -> list[str]:
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    with _failure_reported(repository, revision, "its list of files"):
        try:
            files = get_cached_repo_tree(repository, revision=revision)
        except errors.CachedRepoTreeNotFoundError:
            with disable_progress_bars():  # Taking a snapshot is what makes the client keep the list.
                snapshot_download(repository, revision=revision, allow_patterns="config.json")
            files = get_cached_repo_tree(repository, revision=revision)
    return [file.path for file in files]


def _download(repository: str, revision: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, name, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    note(f"Downloading {name} of {repository}.")
    with _failure_reported(repository, revision, name):
        _check_connection(repository, revision)
        return Path(hf_hub_download(repository, name, revision=revision))


@cache
def _check_connection(repository: str, revision: str) -> None:
    """Fails at once with no network, where a download retries for 20 seconds or more and cannot be told not to."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    with suppress(errors.HfHubHTTPError):  # Any answer will do.
        get_hf_file_metadata(hf_hub_url(repository, "config.json", revision=revision))


@contextmanager
def _failure_reported(repository: str, revision: str, name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError as error:
        raise SetupError(f"{repository}: its owner must grant you access on the hub. Then set HF_TOKEN.") from error
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise SetupError(f"{repository}: no such folder, and the hub offers no such model at {revision}") from error
    except errors.RemoteEntryNotFoundError as error:
        raise SetupError(f"{repository}: this model has no {name}") from error
    except Exception as error:  # The client passes on the errors of whichever transport it uses.
        raise SetupError(
            f"{repository}: could not download {name}. The first use needs a connection to huggingface.co and room on "
            f"the disk; later ones need no network. ({gist_of(error).partition('. ')[0]})"
        ) from error

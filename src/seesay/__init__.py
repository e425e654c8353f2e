"""Describes pictures on your own computer, and says only what it sees."""

import os
from importlib import import_module

from seesay.errors import PictureError, SeesayError, SetupError, UsageError

TYPE_CHECKING = False  # Importing `typing` would take as long as all the rest.
if TYPE_CHECKING:
    from seesay.captioner import Captioner
    from seesay.options import Options
    from seesay.types import Candidate, Caption, Detection, Failure, Mention

# The engine and the hub client report usage unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Candidate",
    "Caption",
    "Captioner",
    "Detection",
    "Failure",
    "Mention",
    "Options",
    "PictureError",
    "SeesayError",
    "SetupError",
    "UsageError",
]


def __getattr__(name: str) -> object:
    """Names load when they are asked for, so that the command starts at once and can soon take a Ctrl-C."""
    if name not in __all__:
        raise AttributeError(f"module 'seesay' has no attribute {name!r}")
    module = {"Captioner": "captioner", "Options": "options"}.get(name, "types")
    return getattr(import_module(f"seesay.{module}"), name)

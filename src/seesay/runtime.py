"""The engine that runs ONNX graphs."""

import os
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import onnxruntime

from seesay.errors import SetupError, gist_of
from seesay.files import cache_folder

_CUDA = "CUDAExecutionProvider"
_FATAL_ONLY = 4


class Share:
    """So many threads for each graph that is loaded under it, and a way to stop the graphs that run under it."""

    def __init__(self, threads: int) -> None:
        self.threads, self.running = threads, onnxruntime.RunOptions()
        self.running.log_severity_level = _FATAL_ONLY

    def stop(self) -> None:
        self.running.terminate = True


SHARE: ContextVar[Share | None] = ContextVar("share", default=None)


def allowed_threads() -> int:
    """0 means all. The engine ignores this customary setting, by which Ray and job schedulers share out cores."""
    threads = os.environ.get("OMP_NUM_THREADS", "")
    return int(threads) if threads.isdecimal() else 0


def pick_device(device: str) -> str:
    """Turn `auto` into `cpu` or `cuda`, and refuse a GPU that the engine lacks."""
    has_cuda = _CUDA in onnxruntime.get_available_providers()
    if device == "cuda" and not has_cuda:
        raise SetupError("This ONNX Runtime has no CUDA. Run: pip uninstall onnxruntime && pip install onnxruntime-gpu")
    return "cuda" if has_cuda and device != "cpu" else "cpu"


def uses_int8(precision: str, device: str) -> bool:
    """The engine's int8 products run on the CPU alone."""
    return precision == "int8" or (precision == "auto" and device == "cpu")


class Graph:
    """A loaded graph. Threads may call it at the same time."""

    def __init__(self, path: Path, device: str = "cpu") -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.intra_op_num_threads = share.threads if (share := SHARE.get()) else allowed_threads()
        # Several graphs take turns, and the idle threads of one must not spin on the cores that the next needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Input shapes vary from call to call, and a memory plan would be kept for each.
        options.enable_mem_pattern = False
        providers = [_CUDA, "CPUExecutionProvider"] if device == "cuda" else ["CPUExecutionProvider"]
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers, enable_fallback=False)
        except Exception as error:  # The engine's errors share no base class.
            remedy = " Delete its folder to have it made again." if path.is_relative_to(cache_folder()) else ""
            raise SetupError(f"{path}: cannot be loaded.{remedy} ({gist_of(error)})") from error
        if providers[0] not in self._session.get_providers():
            raise SetupError("CUDA did not start. Check the driver and the CUDA libraries, or pass --device cpu.")

    @property
    def notes(self) -> Mapping[str, str]:
        """What the graph's makers wrote into its file."""
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def __call__(self, inputs: Mapping[str, Any]) -> list[Any]:
        share = SHARE.get()
        outputs: list[Any] = self._session.run(None, inputs, share and share.running)
        return outputs

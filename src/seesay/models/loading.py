"""From the names in the options to loaded models."""

from pathlib import Path

from seesay import hub
from seesay.errors import UsageError
from seesay.models.detr import Detr
from seesay.models.lstm import Lstm
from seesay.models.lstm.folder import is_lstm
from seesay.models.smolvlm import SmolVlm
from seesay.models.smolvlm.adapter import MANIFEST, Adapter, read_adapter
from seesay.models.vectors import EncoderVectors, FileVectors
from seesay.types import CaptionModel, Detector, WordVectors

OUR_ADAPTER = Path(__file__).parents[1] / "adapter"
_FILE_SUFFIXES = {".bin", ".bz2", ".gz", ".txt", ".vec"}


def find_captioner(name: str | None) -> tuple[hub.Source, Adapter | None]:
    folder = OUR_ADAPTER if name is None else Path(name)
    if name is None or ((folder / MANIFEST).exists() and not is_lstm(folder)):
        adapter = read_adapter(folder)
        return hub.find_source(adapter.manifest.base), adapter
    source = hub.find_source(name)
    if not is_lstm(source.folder):
        source.settings()  # What is no model is refused now, and not with the first photo.
    return source, None


def is_smolvlm(source: hub.Source) -> bool:
    """Whether our own graphs can run it."""
    if is_lstm(source.folder):
        return False
    return source.name == hub.CAPTIONER or source.settings().get("model_type") == "idefics3"


def load_captioner(source: hub.Source, adapter: Adapter | None, int8: bool, device: str) -> CaptionModel:
    if source.folder and is_lstm(source.folder):
        return Lstm(source.folder, device)
    if is_smolvlm(source):
        return SmolVlm(source, adapter, int8, device)
    from seesay.models.pretrained import Pretrained

    return Pretrained(source, device)


def load_detector(name: str | None, device: str, int8: bool = False) -> tuple[Detector, str]:
    """With its name and revision."""
    if name and name.startswith("fasterrcnn") and not Path(name).is_dir():
        from seesay.models.faster_rcnn import FasterRcnn

        detector = FasterRcnn(name, device)
        return detector, detector.name
    source = hub.find_source(name or hub.DETECTOR)
    return Detr(source, device, int8), str(source)


def load_vectors(name: str | None) -> tuple[WordVectors, str]:
    """With their name and revision."""
    path = Path(name or hub.VECTORS)
    if path.is_file():
        return FileVectors(path), f"{name}@{hub.fingerprint(path)}"
    if path.suffix.lower() in _FILE_SUFFIXES and not path.is_dir():
        raise UsageError(f"{name}: no such file")
    source = hub.find_source(name or hub.VECTORS)
    return EncoderVectors(source), str(source)

"""Measures each channel's peak in the detector's backbone on training photos, and writes the file that int8 needs."""

import tempfile
from pathlib import Path

import coco
import numpy as np
import onnx
from safetensors.numpy import save_file

from seesay import hub
from seesay.models.detr import PEAKS, Detr
from seesay.pictures import read_picture
from seesay.progress import progress
from seesay.runtime import Graph
from seesay.triage import SIDE

PHOTOS = 128
# A channel that these photos left quiet must have room for others.
LEAST_SHARE = 0.05


def main():
    pictures = coco.pictures_of(coco.parser(__doc__).parse_args().data, "trained")[:PHOTOS]
    detector = Detr(hub.find_source(hub.DETECTOR))
    model = onnx.load(detector.folder / "detector.onnx")
    nodes = [node for node in model.graph.node if node.name.startswith("peak ")]
    del model.graph.output[:]
    for node in nodes:
        model.graph.node.append(onnx.helper.make_node("GlobalMaxPool", node.output, [node.name]))
        model.graph.output.append(onnx.helper.make_tensor_value_info(node.name, onnx.TensorProto.FLOAT, None))
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, Path(folder) / "peaks.onnx")
        graph = Graph(Path(folder) / "peaks.onnx")

    peaks = {}
    for picture in progress(pictures, "Measuring"):
        for node, values in zip(nodes, graph(detector.inputs(read_picture(picture.path, SIDE).image)), strict=True):
            name = node.name.removeprefix("peak ")
            name = name if "conv" in name else name.partition(".")[0]
            peaks[name] = np.maximum(peaks.get(name, 0), values.ravel())
    save_file({name: np.maximum(peak, LEAST_SHARE * peak.max()) for name, peak in peaks.items()}, PEAKS)


if __name__ == "__main__":
    main()

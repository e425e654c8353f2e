"""The same model on another engine: one tile, greedy, unchecked. It needs only that engine, and not Seesay."""

import argparse
import base64
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

PROMPT = "<|im_start|>User:<image>A short image caption:<end_of_utterance>\nAssistant: A"
NEW_TOKENS = 12


def captioning_with(model, folder, precision):
    import torch
    from PIL import Image
    from transformers import AutoProcessor

    processor = AutoProcessor.from_pretrained(folder, do_image_splitting=False, size={"longest_edge": 512})

    @torch.inference_mode()
    def caption(paths):
        images = [[Image.open(path).convert("RGB")] for path in paths]
        inputs = processor(text=[PROMPT] * len(paths), images=images, return_tensors="pt")
        tokens = model.generate(**inputs.to(getattr(torch, precision)), max_new_tokens=NEW_TOKENS, do_sample=False)
        return processor.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return caption


@contextmanager
def on_transformers(folder, precision):
    from transformers import AutoModelForImageTextToText

    yield captioning_with(AutoModelForImageTextToText.from_pretrained(folder, dtype=precision), folder, precision)


@contextmanager
def on_openvino(folder):
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    from optimum.intel import OVModelForVisualCausalLM

    yield captioning_with(OVModelForVisualCausalLM.from_pretrained(folder), folder, "float32")


@contextmanager
def on_llama_cpp(program, model, mmproj):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--model", model, "--mmproj", mmproj, "--host", "127.0.0.1", "--port", str(port), "--offline"]
    settings = ["--flash-attn", "on", "--parallel", "8", "--ctx-size", "2048", "--cache-ram", "0", "--no-warmup"]
    # conda-forge's build has no AVX2 of its own, so the vision tower is twice as fast on its BLAS.
    environment = {"MTMD_BACKEND_DEVICE": "BLAS"} | os.environ | {"LLAMA_MEDIA_MARKER": "<image>"}
    url, request = f"http://127.0.0.1:{port}", build_opener(ProxyHandler({})).open

    def is_ready():
        with suppress(OSError), request(f"{url}/health"):
            return True

    def ask(path):
        prompt = {"prompt_string": PROMPT, "multimodal_data": [base64.b64encode(Path(path).read_bytes()).decode()]}
        body = {"prompt": prompt, "n_predict": NEW_TOKENS, "temperature": 0, "top_k": 1, "cache_prompt": False}
        with request(f"{url}/completion", json.dumps(body).encode()) as answer:
            return json.load(answer)["content"]

    with subprocess.Popen([*command, *settings], env=environment, stdout=sys.stderr) as server:
        try:
            while not is_ready():
                if server.poll() is not None:
                    sys.exit(f"{program} could not serve {model} with {mmproj}")
                time.sleep(0.02)
            with ThreadPoolExecutor(8) as pool:
                yield lambda paths: list(pool.map(ask, paths))
        finally:
            server.terminate()


ENGINES = {"transformers": on_transformers, "openvino": on_openvino, "llama.cpp": on_llama_cpp}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("settings", nargs="+", help="FOLDER PRECISION, or FOLDER, or LLAMA_SERVER MODEL MMPROJ")
    parser.add_argument("--photo", help="without it, each line of input is a JSON list of paths, and gets a line back")
    arguments = parser.parse_args()
    answers, sys.stdout = sys.stdout, sys.stderr  # What a library prints must not pass for an answer.
    with ENGINES[arguments.engine](*arguments.settings) as caption:
        for paths in [[arguments.photo]] if arguments.photo else map(json.loads, sys.stdin):
            print(json.dumps(caption(paths)), file=answers, flush=True)


if __name__ == "__main__":
    main()

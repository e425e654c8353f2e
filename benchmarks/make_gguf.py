"""Writes the published captioner as the two GGUF files that llama.cpp needs. Needs `pip install gguf`."""

import argparse
import json
from contextlib import contextmanager
from pathlib import Path

import gguf
from safetensors.torch import load_file

from seesay import hub

PRECISIONS = ("Q8_0", "F16", "F32")


@contextmanager
def written(path, architecture):
    partial = path.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, architecture)
    yield writer
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(path)


def add_weights(writer, weights, names, precision):
    for name, weight in weights.items():
        is_matrix = weight.ndim == 2 and "position_embedding" not in name
        kind = gguf.GGMLQuantizationType[precision if is_matrix else "F32"]
        packed = gguf.quantize(weight.float().numpy(), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), packed, raw_dtype=kind)


def add_vocabulary(writer, source):
    tokenizer = json.loads(source.file("tokenizer.json").read_bytes())
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | special
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(source.file("tokenizer_config.json").parent, load_merges=True).add_to_gguf(writer, quiet=True)


def add_text(writer, config, weights, precision):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    own = {name.replace("text_model.", ""): weights[name] for name in weights if "text_model" in name or "lm_" in name}
    for name in own:
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring channels, where transformers pairs the two halves of a head.
            own[name] = own[name].unflatten(0, (-1, 2, config["head_dim"] // 2)).transpose(1, 2).flatten(0, 2)
    add_weights(writer, own, gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]), precision)


def add_vision(writer, source, weights, precision):
    """No size is given to enlarge pictures to, so llama.cpp cuts no tiles and encodes only the whole picture."""
    from transformers import Idefics3Config

    config, pixels = Idefics3Config(**source.settings()), source.settings("preprocessor_config.json")
    tower = config.vision_config
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_block_count(tower.num_hidden_layers)
    writer.add_vision_image_size(tower.image_size)
    writer.add_vision_patch_size(tower.patch_size)
    writer.add_vision_embedding_length(tower.hidden_size)
    writer.add_vision_feed_forward_length(tower.intermediate_size)
    writer.add_vision_head_count(tower.num_attention_heads)
    writer.add_vision_attention_layernorm_eps(tower.layer_norm_eps)
    writer.add_vision_use_gelu(True)
    writer.add_vision_projection_dim(config.text_config.hidden_size)
    writer.add_vision_projector_scale_factor(config.scale_factor)
    writer.add_vision_image_mean(pixels["image_mean"])
    writer.add_vision_image_std(pixels["image_std"])
    own = {name: weights[name] for name in weights if "vision_model" in name or "connector" in name}
    add_weights(writer, own, gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, tower.num_hidden_layers), precision)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where model.gguf and mmproj.gguf go")
    parser.add_argument("--text", choices=PRECISIONS, default="Q8_0")
    parser.add_argument("--vision", choices=PRECISIONS, default="Q8_0")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    source = hub.find_source(hub.CAPTIONER)
    weights = load_file(source.file("model.safetensors"))
    with written(arguments.folder / "model.gguf", "llama") as writer:
        add_vocabulary(writer, source)
        add_text(writer, source.settings()["text_config"], weights, arguments.text)
    with written(arguments.folder / "mmproj.gguf", "clip") as writer:
        add_vision(writer, source, weights, arguments.vision)


if __name__ == "__main__":
    main()

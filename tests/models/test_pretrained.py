import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from seesay import hub
from seesay.decoding import search
from seesay.errors import SetupError
from seesay.words.sentences import can_go

torch = pytest.importorskip("torch", reason="other captioners need the 'train' extra")
transformers = pytest.importorskip("transformers", reason="other captioners need the 'train' extra")

from seesay.models.pretrained import Pretrained  # noqa: E402

WORD_PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[DEC]", "a", "man", "'", "s", "t", "-", "shirt", "##s"]
WORD_PIECES += [",", ".", "dog", "bowl"]
BYTE_PAIRS = ["<|endoftext|>", "<image>", "<video>", "Ġ", *map(chr, range(33, 127))]
# Wide weights, so that a wrong position, row or picture shows in the probabilities.
SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SMALL |= {"initializer_range": 0.5}
VISION = {**SMALL, "image_size": 16, "patch_size": 8}
SQUARE = {"height": 16, "width": 16}
TEMPLATE = (
    "{% for message in messages %}{{ message.role }}: {% for part in message.content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}<|endoftext|>{% endfor %}"
)


def numbered(pieces):
    return {piece: i for i, piece in enumerate(pieces)}


def word_pieces():
    return transformers.BertTokenizer(vocab=numbered(WORD_PIECES))


def byte_pairs():
    return transformers.GPT2Tokenizer(
        vocab=numbered(BYTE_PAIRS), merges=[], extra_special_tokens={"image_token": "<image>", "video_token": "<video>"}
    )


def clip_pictures():
    return transformers.CLIPImageProcessorPil(size={"shortest_edge": 16}, crop_size=SQUARE)


def vit_gpt2():
    marks = {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    decoder = transformers.GPT2Config(
        vocab_size=len(BYTE_PAIRS), n_embd=8, n_layer=2, n_head=2, initializer_range=0.5, **marks
    )
    config = transformers.VisionEncoderDecoderConfig.from_encoder_decoder_configs(
        transformers.ViTConfig(**VISION), decoder, decoder_start_token_id=0, **marks
    )
    return transformers.VisionEncoderDecoderModel(config), transformers.ViTImageProcessorPil(size=SQUARE), byte_pairs()


def blip():
    text = {**SMALL, "vocab_size": len(WORD_PIECES), "bos_token_id": 5, "sep_token_id": 3}
    model = transformers.BlipForConditionalGeneration(
        transformers.BlipConfig(text_config=text, vision_config=VISION, initializer_range=0.5)
    )
    return model, transformers.BlipProcessor(transformers.BlipImageProcessorPil(size=SQUARE), word_pieces())


def git():
    config = transformers.GitConfig(
        vision_config=VISION, vocab_size=len(WORD_PIECES), bos_token_id=2, eos_token_id=3, **SMALL
    )
    return transformers.GitForCausalLM(config), transformers.GitProcessor(clip_pictures(), word_pieces())


def llava():
    config = transformers.LlavaConfig(
        vision_config=transformers.CLIPVisionConfig(**VISION),
        text_config=transformers.LlamaConfig(vocab_size=len(BYTE_PAIRS), bos_token_id=0, eos_token_id=0, **SMALL),
        image_token_index=1,
    )
    processor = transformers.LlavaProcessor(
        clip_pictures(), byte_pairs(), 8, "default", TEMPLATE, num_additional_image_tokens=1
    )
    return transformers.LlavaForConditionalGeneration(config), processor


def qwen2_vl():
    text = {**SMALL, "vocab_size": len(BYTE_PAIRS), "num_key_value_heads": 2, "bos_token_id": 0, "eos_token_id": 0}
    text["rope_parameters"] = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    vision = {"depth": 1, "embed_dim": 16, "hidden_size": 16, "num_heads": 2, "patch_size": 4, "initializer_range": 0.5}
    config = transformers.Qwen2VLConfig(text_config=text, vision_config=vision, image_token_id=1)
    pictures = transformers.Qwen2VLImageProcessorPil(patch_size=4, size={"shortest_edge": 256, "longest_edge": 256})
    processor = transformers.Qwen2VLProcessor(pictures, byte_pairs(), transformers.Qwen2VLVideoProcessor(), TEMPLATE)
    return transformers.Qwen2VLForConditionalGeneration(config), processor


FAMILIES = [vit_gpt2, blip, git, llava, qwen2_vl]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Each family's untrained model, and the folder that it is saved in."""
    found = {}
    for family in FAMILIES:
        torch.manual_seed(0)
        model, *others = family()
        folder = tmp_path_factory.mktemp(family.__name__)
        for part in (model, *others):
            part.save_pretrained(folder)
        found[family] = model.eval(), others[0], folder
    return found


@pytest.fixture(scope="module")
def cat(photos):
    return Image.open(photos / "chelsea.png").convert("RGB")


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved[git][2], tmp_path / "copy")


def load(model):
    return Pretrained(hub.find_source(str(model)), "cpu")


def change(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@torch.inference_mode()
def from_scratch(family, model, processor, image, tokens):
    """The next token's log probabilities by one forward pass, with no cache."""
    if family in (llava, qwen2_vl):
        text = "user: <image>A short image caption:<|endoftext|>assistant: A" + "".join(BYTE_PAIRS[i] for i in tokens)
        inputs = processor(images=image, text=text, return_tensors="pt")
    else:
        inputs = processor(images=image, return_tensors="pt")
        name, first = {vit_gpt2: ("decoder_input_ids", 0), blip: ("input_ids", 5), git: ("input_ids", 2)}[family]
        inputs[name] = torch.tensor([[first, *tokens]])
    return model(**inputs).logits[0, -1].log_softmax(-1).numpy()


@pytest.mark.parametrize("family", FAMILIES)
def test_reordered_steps_of_two_pictures_equal_whole_forward_passes(family, saved, cat):
    model, processor, folder = saved[family]
    ours = load(folder)
    # At the models' own size, since Pillow and torchvision resize a little differently.
    images = [cat.resize((16, 16)), Image.new("RGB", (16, 16), "blue")]
    states, firsts = zip(*(ours.start(image, ()) for image in images), strict=True)
    assert np.abs(firsts[0] - firsts[1]).max() > 0.01
    for image, first in zip(images, firsts, strict=True):
        np.testing.assert_allclose(first, [from_scratch(family, model, processor, image, ())], atol=1e-3)
    rows = [()]
    for tokens, parents in [([6, 7, 8], [0, 0, 0]), ([9, 10, 11, 12], [2, 0, 2, 1]), ([13, 14], [3, 0]), ([6], [1])]:
        rows = [(*rows[parent], token) for token, parent in zip(tokens, parents, strict=True)]
        for image, state in zip(images, states, strict=True):
            expected = [from_scratch(family, model, processor, image, row) for row in rows]
            np.testing.assert_allclose(ours.step(state, tokens, parents), expected, atol=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_picture_is_encoded_once(family, saved, cat):
    ours, calls = load(saved[family][2]), []
    patches = next(part for part in ours._model.modules() if isinstance(part, torch.nn.Conv2d | torch.nn.Conv3d))
    patches.register_forward_hook(lambda *_: calls.append(1))
    state, _ = ours.start(cat, ())
    ours.step(state, [6, 7], [0, 0])
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("family", "pieces", "text"),
    [
        (blip, "a man ' s t - shirt ##s , a dog [SEP]", "a man's t-shirts, a dog."),
        (git, "dog ##s ' bowl ##s .", "dogs' bowls."),
        (vit_gpt2, "Ġ a Ġ c a t Ġ <|endoftext|>", "a cat."),
        (llava, "n Ġ o w l <|endoftext|>", "An owl."),
    ],
)
def test_text_is_spaced_as_people_write_and_can_go_at_every_length(family, pieces, text, saved):
    ours = load(saved[family][2])
    tokens = [(WORD_PIECES if family in (blip, git) else BYTE_PAIRS).index(piece) for piece in pieces.split()]
    assert ours.text(tokens) == text
    assert all(can_go(ours.text(tokens[:length])) for length in range(1, len(tokens) + 1))


def test_an_unknown_word_is_barred(saved):
    assert not can_go(load(saved[blip][2]).text([6, WORD_PIECES.index("[UNK]")]))


def test_real_weights_see_a_cat_quietly_and_with_no_request(cat, capfd, monkeypatch):
    source = hub.find_source(hub.CAPTIONER)
    for name in source.names():
        if name.endswith((".jinja", ".json", ".txt", ".safetensors")):
            source.file(name)
    capfd.readouterr()
    requests = []

    def refuse(*arguments, **keywords):
        requests.append(arguments)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "send", refuse)
    model = Pretrained(source, "cpu")
    best = search(model, model.start(cat, ()), [2])[0]
    assert best.text.startswith("A ")
    assert "cat" in best.text
    assert not requests
    assert capfd.readouterr().err == ""


def test_weights_in_shards_load(saved, copy, cat):
    (copy / "model.safetensors").unlink()
    saved[git][0].save_pretrained(copy, max_shard_size="10KB")
    assert len(list(copy.glob("*.safetensors"))) > 1
    np.testing.assert_allclose(load(copy).start(cat, ())[1], load(saved[git][2]).start(cat, ())[1], atol=1e-5)


@pytest.mark.parametrize("indexed", [False, True])
def test_a_pickle_is_refused(indexed, saved, copy):
    (copy / "model.safetensors").unlink()
    torch.save(saved[git][0].state_dict(), copy / "pytorch_model.bin")
    if indexed:
        (copy / "model.safetensors.index.json").write_text('{"weight_map": {"output.weight": "pytorch_model.bin"}}')
    with pytest.raises(SetupError, match="no safetensors weights"):
        load(copy)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "bert"}, "of type bert. Seesay runs"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "of type own. Seesay runs"),
        ({"transformers_weights": "adapter_model.bin"}, "names weights beside its own"),
        ({"num_hidden_layers": 3}, "its weights lack git.encoder.layer.2"),
        ({"hidden_size": 32}, "transformers cannot run it"),
    ],
)
def test_a_model_that_cannot_be_used_gets_one_line(changes, message, copy):
    change(copy / "config.json", **changes)
    with pytest.raises(SetupError, match=message) as raised:
        load(copy)
    assert "\n" not in str(raised.value)


def test_a_prompted_model_needs_a_chat_template(saved, tmp_path):
    shutil.copytree(saved[llava][2], tmp_path / "bare", ignore=shutil.ignore_patterns("chat_template.*"))
    with pytest.raises(SetupError, match="that have a chat template"):
        load(tmp_path / "bare")


def test_without_pytorch_the_extra_is_named():
    code = "import sys; sys.modules['torch'] = None; import seesay.models.pretrained"
    last = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.splitlines()[-1]
    assert last.startswith("seesay.errors.SetupError")
    assert "'train' extra" in last

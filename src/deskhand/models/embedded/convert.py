"""Turn a Llama-style safetensors folder into a GGUF file, without torch.

llama.cpp's own converter needs torch and transformers: gigabytes, for what is a renaming, a reordering of two
matrices in each layer, and a rounding. Only the layouts of Llama and SmolLM3 with a byte-level BPE tokenizer are
handled. Anything else is refused by name, because a wrong conversion loads well and then answers nonsense.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy bfloat16, which most weights are stored in)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from deskhand.core.errors import ModelError

VERSION = 1
"""Part of a converted file's name, so that a change here converts again."""

_QUANTUM = 32
_ROWS_AT_ONCE = 1024
_Type = gguf.GGMLQuantizationType
_LLAMA_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def check(folder: Path) -> None:
    """Refuse, from the small files alone, a model that `convert` would get wrong."""
    config = _json(folder / "config.json")
    if config.get("model_type") not in ("llama", "smollm3"):
        problem = f"its architecture is {config.get('model_type')!r}"
    elif config.get("rope_scaling") or config.get("attention_bias") or config.get("quantization_config"):
        problem = "it has scaled positions, biases or quantized weights"
    elif _pre_tokenizer(_json(folder / "tokenizer.json")) is None:
        problem = "its tokenizer is not a byte-level BPE that Deskhand knows"
    else:
        return
    raise ModelError(f"Deskhand cannot convert this model: {problem}. Give --model a GGUF file or a GGUF repository.")


def convert(folder: Path, target: Path, between: Callable[[], None] = lambda: None) -> None:
    """`between` is called before each tensor, and may raise to stop the work."""
    check(folder)
    config = _json(folder / "config.json")
    writer = gguf.GGUFWriter(target, config["model_type"])
    try:
        _describe(writer, config)
        _add_tokenizer(writer, folder, config)
        for name, weights in _tensors(folder, config):
            between()
            if weights.ndim == 1 or weights.shape[1] % _QUANTUM:
                writer.add_tensor(name, weights.astype(np.float32))
                continue
            # The embedding is also the output layer, where rounding errors decide between words.
            precision = _Type.Q4_0 if name.startswith("blk.") else _Type.Q8_0
            parts = np.array_split(weights, -(-len(weights) // _ROWS_AT_ONCE))
            rounded = np.concatenate([gguf.quantize(part.astype(np.float32), precision) for part in parts])
            writer.add_tensor(name, rounded, raw_dtype=precision)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    except (KeyError, ValueError, SafetensorError) as error:
        raise ModelError(f"The model in {folder} is damaged or incomplete: {error!r}") from None
    finally:
        writer.close()


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"Cannot read {path}: {error}") from None


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str | None:
    """llama.cpp's name for the way in which this tokenizer cuts text into words."""
    first = tokenizer.get("pre_tokenizer") or {}
    stages = tuple(
        stage.get("pattern", {}).get("Regex") or stage.get("type") for stage in first.get("pretokenizers", [first])
    )
    known = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2", (_LLAMA_WORDS, "ByteLevel"): "llama-bpe"}
    return known.get(stages) if tokenizer.get("model", {}).get("type") == "BPE" else None


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    known = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer.get("added_tokens", []):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    tokens = [known.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(str(_pre_tokenizer(tokenizer)))
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)


def _tensors(folder: Path, config: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = config["num_attention_heads"]
    rotated = {"q_proj": heads, "k_proj": config.get("num_key_value_heads", heads)}
    shards = sorted(folder.glob("*.safetensors"))
    if not shards:
        raise ValueError("no .safetensors file")
    for shard in shards:
        with safe_open(shard, framework="numpy") as file:
            for stored in file.keys():  # noqa: SIM118 (not a dict)
                if stored.endswith("inv_freq"):
                    continue
                name = names.get_name(stored, try_suffixes=(".weight",))
                if name is None:
                    raise ValueError(f"unknown tensor {stored}")
                weights = file.get_tensor(stored)
                if count := rotated.get(stored.split(".")[-2]):
                    # Transformers rotates the two halves of each head; llama.cpp rotates neighbouring pairs.
                    weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
                yield name, weights

"""A Whisper model from safetensors to CTranslate2's format. CTranslate2's own converter needs all of torch for this."""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches numpy bfloat16)
import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import SafetensorError
from safetensors.numpy import load_file

from deskhand.core.errors import UsageError

VERSION = 1
"""Part of a converted folder's name: raise it to have models converted again."""


def read_config(source: Path) -> dict[str, Any]:
    try:
        config = json.loads((source / "config.json").read_bytes())
    except (OSError, ValueError):
        config = None
    if not isinstance(config, dict) or config.get("model_type") != "whisper":
        raise UsageError(f"{source} does not hold a Whisper model: its config.json is missing, or is another model's.")
    return config


def convert(source: Path, target: Path) -> None:
    config = read_config(source)
    if not (files := sorted(source.glob("*.safetensors"))):
        raise UsageError(f"{source} holds neither model.bin (CTranslate2) nor safetensors weights.")
    try:
        weights = _Weights({name: value for file in files for name, value in load_file(file).items()})
        sizes = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")
        spec = WhisperSpec(*(config[size] for size in sizes))
        weights.fill(spec)
        tokens = _vocabulary(source, config["vocab_size"])
        spec.register_vocabulary(tokens)
        spec.config.suppress_ids = config.get("suppress_tokens") or []
        spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
        spec.config.lang_ids = list(range(tokens.index("<|startoftranscript|>") + 1, tokens.index("<|translate|>")))
        spec.config.alignment_heads = []  # only for the times of words
        spec.validate()
    except (KeyError, TypeError, ValueError, IndexError, SafetensorError, FileNotFoundError) as error:
        raise UsageError(f"The Whisper model in {source} is damaged or incomplete: {error}") from None
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name)


def _vocabulary(source: Path, size: int) -> list[str]:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    numbers = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)[:size]
    # Older tokenizers leave out the timestamps, one for every 20 ms.
    return tokens + [f"<|{count * 0.02:.2f}|>" for count in range(size - len(tokens))]


class _Weights:
    """Knows where each of the hub's tensors goes."""

    def __init__(self, tensors: dict[str, Any]) -> None:
        self._tensors = {name.removeprefix("model."): value for name, value in tensors.items()}

    def fill(self, spec: Any) -> None:
        for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            half.position_encodings.encodings = self._get(f"{name}.embed_positions.weight")
            self._norm(half.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(half.layer):
                self._layer(layer, f"{name}.layers.{number}", listens=name == "decoder")
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self._get("decoder.embed_tokens.weight")
        untied = "proj_out.weight" in self._tensors
        spec.decoder.projection.weight = self._get("proj_out.weight") if untied else spec.decoder.embeddings.weight

    def _layer(self, layer: Any, name: str, *, listens: bool) -> None:
        self._attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
        if listens:
            self._attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
        self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
        self._linear(layer.ffn.linear_0, f"{name}.fc1")
        self._linear(layer.ffn.linear_1, f"{name}.fc2")

    def _attention(self, attention: Any, name: str, groups: list[str]) -> None:
        """Fill in one attention layer. CTranslate2 stacks the projections that read the same input."""
        self._norm(attention.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(attention.linear, [*groups, ["out"]], strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in group))

    def _linear(self, linear: Any, *names: str) -> None:
        weights = [self._get(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self._get(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        linear.weight, linear.bias = np.concatenate(weights), np.concatenate(biases)

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _get(self, name: str) -> Any:
        return self._tensors[name].astype(np.float32, copy=False)

"""Whisper on this machine, from a hub name or a folder. Once a model is here, nobody is contacted again."""

import hashlib
import logging
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

import httpx2
from faster_whisper import WhisperModel
from filelock import FileLock
from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError

from deskhand.core.errors import UsageError
from deskhand.core.paths import user_folder
from deskhand.models.base import Notify
from deskhand.voice import convert
from deskhand.voice.audio import Audio

DEFAULT = "openai/whisper-base"
_SIZE = re.compile(r"(tiny|base|small|medium|large)(\.en|-v\d(-turbo)?)?")
_SMALL_FILES = re.compile(r"((generation_|preprocessor_)?config|tokenizer)\.json|vocabulary\.(json|txt)")
_SAFETENSORS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")


class Whisper:
    def __init__(self, name: str | None, language: str | None, env: Mapping[str, str], notify: Notify) -> None:
        name = name or env.get("DESKHAND_VOICE_MODEL") or DEFAULT
        folder = _fetch(name, user_folder("cache", env) / "whisper", env.get("HF_TOKEN"), notify)
        if not (folder / "tokenizer.json").is_file():  # faster-whisper would go and download one
            raise UsageError(f"The Whisper model {name} has no tokenizer.json.")
        logging.getLogger("faster_whisper").setLevel(logging.ERROR)
        try:
            self._model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=_threads())
        except Exception as error:  # the tokenizer's library raises nothing more exact
            raise UsageError(f"Cannot load the Whisper model in {folder}: {error}") from None
        self._language = language and re.split("[-_]", language)[0].lower()
        if self._language and self._language not in (known := self._model.supported_languages):
            raise UsageError(f"{name} does not know the language {language!r}. It knows: {' '.join(sorted(known))}.")

    def transcribe(self, audio: Audio) -> str:
        # Whisper's fallback for a hard passage is to sample: the same recording would give different tasks.
        segments, _ = self._model.transcribe(
            audio, language=self._language or None, temperature=0, vad_filter=True, condition_on_previous_text=False
        )
        return " ".join(word for segment in segments for word in segment.text.split())


def _threads() -> int:
    """Return half the cores. Its threads spin while they wait for each other, so one too many is much slower."""
    return max(1, min(4, (os.cpu_count() or 1) // 2))


def _fetch(name: str, cache: Path, token: str | None, notify: Notify) -> Path:
    """Return a folder in CTranslate2's format."""
    source = Path(name).expanduser()
    try:
        if source.is_dir():
            if (source / "model.bin").is_file():
                return source
            stamps = [(file.name, file.stat().st_mtime_ns) for file in sorted(source.glob("*.safetensors"))]
            key = hashlib.sha256(repr((source.resolve(), stamps)).encode()).hexdigest()[:24]
        else:
            name = f"openai/whisper-{name}" if _SIZE.fullmatch(name) else name
            if not re.fullmatch(r"\w[\w.-]{0,95}/[\w.-]{1,96}", name):
                raise UsageError(f"There is no Whisper model {name!r}. Give a folder, or OWNER/NAME on the hub.")
            if isinstance(ready := try_to_load_from_cache(name, "model.bin"), str):
                return Path(ready).parent
            key = name.replace("/", "--")
        target = cache / f"{key}.v{convert.VERSION}"
        if target.is_dir():
            return target
        source = source if source.is_dir() else _download(name, token, notify)
        return source if (source / "model.bin").is_file() else _converted(source, target, notify)
    except (OSError, httpx2.HTTPError, HFValidationError) as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UsageError(
            f"Cannot get the Whisper model {name}: {cause} Check the name, the network and the disk."
        ) from None


def _download(name: str, token: str | None, notify: Notify) -> Path:
    files = [file.rfilename for file in HfApi(token=token).model_info(name, timeout=30).siblings or []]
    weights = ["model.bin"] if "model.bin" in files else list(filter(_SAFETENSORS.fullmatch, files))
    if not weights or "config.json" not in files:
        raise UsageError(f"{name} has neither CTranslate2 nor safetensors weights.")
    notify(f"Downloading {name}, once.")
    small = [Path(hf_hub_download(name, file, token=token)) for file in filter(_SMALL_FILES.fullmatch, files)]
    if weights != ["model.bin"]:
        convert.read_config(small[0].parent)  # before the gigabytes
    for file in weights:  # last, because their presence says that the download is whole
        hf_hub_download(name, file, token=token)
    return small[0].parent


def _converted(source: Path, target: Path, notify: Notify) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():  # another command may have made it while we waited
            partial = Path(f"{target}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            notify("Converting the Whisper model, once.")
            convert.convert(source, partial)
            partial.rename(target)
    return target

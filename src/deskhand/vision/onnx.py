"""Loading the ONNX networks, each once for the whole process."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

from deskhand.core.errors import UsageError, has_modules, require_extra

MODULES = ("rapidocr", "onnxruntime")

_loading = threading.Lock()


def available() -> bool:
    """Return whether the screen can be read here: whether the `ocr` extra is installed."""
    return has_modules(*MODULES)


def require(purpose: str) -> None:
    require_extra("ocr", purpose, *MODULES)


def network(path: Path, threads: int = 0) -> Any:
    """Return a session that any thread may run. With no `threads`, one run uses every core."""
    with _loading:
        return _load(path, threads)


@cache
def _load(path: Path, threads: int) -> Any:
    require("Reading the screen")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = False  # it would keep the memory of the largest screen for ever
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no common class
        raise UsageError(f"Cannot load the network {path}: {error}") from None

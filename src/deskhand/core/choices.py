"""The settings that are one of a few words, for the flags and the Python API alike."""

from typing import Literal

Coordinates = Literal["pixels", "grid"]
Dialect = Literal["json", "names"]
FrameStorage = Literal["whole", "changes"]

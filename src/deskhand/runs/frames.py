"""Store a run's frames, and read them back. A journal names each as `NAME.png`, however it is stored.

Stored whole, it is that file. Stored as changes, it is `frames/NAME.json`, which says for each tile of the screen where
it lies in a sheet: a PNG of tiles, one below the other, in the same folder. A sheet holds only tiles that were new. One
from an earlier run is hard-linked in, so a wallpaper takes its room once, yet any run can be moved or deleted alone.
"""

import contextlib
import hashlib
import os
import struct
import threading
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, StringConstraints

from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Size
from deskhand.runs.files import write_private
from deskhand.vision import encode

FOLDER = "frames"
TILE = 64
_MOST_SHEETS = 64
"""That are remembered. It also bounds how many one frame is read from."""
_MOST_TILES = 2**15


class _Layout(BaseModel):
    version: Literal[1] = 1
    size: tuple[PositiveInt, PositiveInt]
    sheets: list[Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{24}\.png$")]]
    tiles: list[tuple[NonNegativeInt, NonNegativeInt]] = Field(max_length=_MOST_TILES)
    """In reading order: the number of the sheet, and the tile's place in it."""


class TileStore:
    """Stores frames as changes. The runs of one desktop share one, which holds digests and no pixels."""

    def __init__(self) -> None:
        self._sheets: dict[Path, dict[bytes, int]] = {}
        """The places of each sheet's tiles. The one that was used last comes last."""
        self._saving = threading.Lock()  # a cancelled run can leave its thread in here

    def save(self, path: Path, frame: Frame) -> int:
        """Store the frame that the journal names `path`, and return the size of its new tiles. Blocks."""
        (folder := path.parent / FOLDER).mkdir(0o700, exist_ok=True)
        tiles = _cut(frame)
        digests = [hashlib.sha256(tile).digest()[:16] for tile in tiles]
        with self._saving:
            places, data = self._reuse(set(digests), folder), b""
            if new := {digest: index for index, digest in enumerate(digests) if digest not in places}:
                data = encode.png(Frame(tiles[list(new.values())].reshape(-1, TILE, 3)))
                write_private(sheet := folder / f"{hashlib.sha256(data).hexdigest()[:24]}.png", data)
                self._sheets[sheet] = {digest: place for place, digest in enumerate(new)}
                places |= {digest: (sheet.name, place) for digest, place in self._sheets[sheet].items()}
            self._sheets = dict(list(self._sheets.items())[-_MOST_SHEETS:])
        sheets = list(dict.fromkeys(name for name, _ in places.values()))
        where = [(sheets.index(places[digest][0]), places[digest][1]) for digest in digests]
        layout = _Layout(size=frame.size, sheets=sheets, tiles=where)
        write_private(_layout_path(path), layout.model_dump_json().encode())
        return len(data)

    def _reuse(self, wanted: set[bytes], folder: Path) -> dict[bytes, tuple[str, int]]:
        """Return the sheet and the place of each tile that is stored already, with that sheet now in `folder`."""
        places: dict[bytes, tuple[str, int]] = {}
        for sheet in list(self._sheets):
            if found := (wanted - places.keys()) & self._sheets[sheet].keys():
                own, here = self._sheets.pop(sheet), folder / sheet.name
                with contextlib.suppress(OSError):  # pruned, or it cannot be linked: its tiles are stored anew
                    if not here.exists():
                        os.link(sheet, here)
                    self._sheets[here] = own
                    places |= {digest: (here.name, own[digest]) for digest in found}
        return places


def has_frame(path: Path) -> bool:
    return _is_plain(path) or _is_plain(_layout_path(path))


def read_frame(path: Path) -> Frame:
    """Return a stored frame. Raises `UsageError` for one that is missing or damaged."""
    try:
        return encode.decode(path.read_bytes()) if _is_plain(path) else _assemble(_layout_path(path))
    except (OSError, ValueError, IndexError, UsageError):
        raise UsageError(f"The frame {path} is missing or damaged.") from None


def read_png(path: Path) -> bytes:
    """Return a stored frame as a PNG. Raises as `read_frame` does."""
    with contextlib.suppress(OSError):
        if _is_plain(path):
            return path.read_bytes()
    return encode.png(read_frame(path))


def read_size(path: Path) -> Size | None:
    with contextlib.suppress(OSError, ValueError, struct.error):
        if not _is_plain(path):
            return Size(*_Layout.model_validate_json(_read(_layout_path(path))).size)
        with path.open("rb") as file:
            return Size(*struct.unpack(">16xII", file.read(24)))
    return None


def make_whole(path: Path) -> None:
    """See that there is a file of this name, for a person or another program to open."""
    if not path.exists():
        write_private(path, read_png(path))


def _cut(frame: Frame) -> Pixels:
    width, height = frame.size
    padded = np.pad(frame.pixels, ((0, -height % TILE), (0, -width % TILE), (0, 0)))
    return padded.reshape(-1, TILE, padded.shape[1] // TILE, TILE, 3).swapaxes(1, 2).copy().reshape(-1, TILE, TILE, 3)


def _assemble(path: Path) -> Frame:
    layout = _Layout.model_validate_json(_read(path))
    (width, height), tiles = layout.size, np.zeros((len(layout.tiles), TILE, TILE, 3), np.uint8)
    numbers, places = np.array(layout.tiles, np.intp).T
    for number in np.unique(numbers):
        sheet = encode.decode(_read(path.with_name(layout.sheets[number]))).pixels.reshape(-1, TILE, TILE, 3)
        tiles[numbers == number] = sheet[places[numbers == number]]
    down, across = -(-height // TILE), -(-width // TILE)
    whole = tiles.reshape(down, across, TILE, TILE, 3).swapaxes(1, 2).reshape(down * TILE, across * TILE, 3)
    return Frame(np.ascontiguousarray(whole[:height, :width]))


def _layout_path(path: Path) -> Path:
    return path.parent / FOLDER / f"{path.stem}.json"


def _read(path: Path) -> bytes:
    if not _is_plain(path) or path.parent.is_symlink():
        raise FileNotFoundError
    return path.read_bytes()


def _is_plain(path: Path) -> bool:
    """Return whether this is a file and no link. A run's folder may come from anywhere."""
    return os.path.isfile(path) and not os.path.islink(path)  # noqa: PTH113, PTH114 (pathlib raises for a long name)

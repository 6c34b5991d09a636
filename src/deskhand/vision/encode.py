"""Frames to image files and back.

PNG is written by hand because it is on every step's path: unfiltered rows through ISA-L take a twentieth of the time
of Pillow's default, and for screens the file is about as small.
"""

import struct
import warnings
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from isal import isal_zlib

from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Size

MOST_PIXELS = 7680 * 4320
_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "TIFF", "PPM")


def png(frame: Frame) -> bytes:
    width, height = frame.size
    rows = np.empty((height, 1 + 3 * width), np.uint8)
    rows[:, 0] = 0  # each row's filter: none
    rows[:, 1:] = frame.pixels.reshape(height, -1)
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = ((b"IHDR", header), (b"IDAT", isal_zlib.compress(rows.data, 1)), (b"IEND", b""))
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(name, data) for name, data in chunks)


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", isal_zlib.crc32(data, isal_zlib.crc32(name)))


def jpeg(frame: Frame, quality: int = 85) -> bytes:
    bgr = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode(data: bytes) -> Frame:
    bgr = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
    if bgr is None:
        raise UsageError("This is not a PNG or JPEG image.")
    return Frame(cast(Pixels, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)))


def load(path: Path) -> Frame:
    """Read a screenshot that a person has saved. What is transparent in it becomes white."""
    from PIL import Image, ImageOps, UnidentifiedImageError  # slow to import, and no run needs it

    too_large = UsageError(f"{path} is past the limit of {MOST_PIXELS:,} pixels, the area of a 7680x4320 screen.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(image.point(lambda shade: shade / 256) if image.mode == "I;16" else image)
            whole = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
            return Frame(np.asarray(whole.convert("RGB")))
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise UsageError(f"{path} is not an image in one of these formats: {', '.join(_FORMATS)}.") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise UsageError(f"Cannot read the image {path}: {getattr(error, 'strerror', None) or error}.") from None


def resize(frame: Frame, size: Size) -> Frame:
    if size == frame.size:
        return frame
    method = cv2.INTER_AREA if size.width < frame.size.width else cv2.INTER_CUBIC
    return Frame(cast(Pixels, cv2.resize(frame.pixels, size, interpolation=method)))

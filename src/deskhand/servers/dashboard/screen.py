"""The live screen, as pictures of what has changed since the last one that a page showed."""

import struct

import cv2

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.vision import encode

_LARGEST_PNG = 250_000
"""Bytes. Beyond this it is a photograph or a video, which JPEG suits."""


def patch(painted: Frame | None, now: Frame) -> bytes | None:
    """Return what has changed, or None: x, y and the screen's size as big-endian 32-bit numbers, then an image."""
    area = now.size.rect
    if painted and painted.size == now.size:
        difference = cv2.absdiff(painted.pixels, now.pixels)
        left, top, width, height = cv2.boundingRect(difference.reshape(now.size.height, -1))
        if not width:
            return None
        area = Rect.between(left // 3, top, (left + width + 2) // 3, top + height)
    part = now.crop(area)
    image = encode.png(part)
    if len(image) > _LARGEST_PNG:
        image = min(image, encode.jpeg(part, 80), key=len)
    return struct.pack(">4I", area.x, area.y, *now.size) + image

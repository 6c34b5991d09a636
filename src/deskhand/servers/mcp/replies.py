"""Tool results, in the shapes and sizes that clients accept."""

import json
from collections.abc import Mapping

from mcp_types import CallToolResult, ImageContent, TextContent

from deskhand.core.frame import Frame
from deskhand.core.geometry import Size
from deskhand.models.view import Framing, Picture
from deskhand.vision import encode

FRAMING = Framing(edge=1568, area=1_150_000)
"""Past these limits a client's provider shrinks the image again, unknown to us, and every click misses."""
LARGEST_IMAGE = 600_000
"""Bytes, or 800 KB as base64. Claude Desktop refuses a result of 1 MB, and Python clients an event of 1 MiB."""
THUMBNAIL = Size(256, 1024)


def data(fields: Mapping[str, object], *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(content=[_text(_shaped(fields))], structured_content=_shaped(fields), is_error=is_error)


def words(text: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)])


def failure(message: str) -> CallToolResult:
    return data({"success": False, "status": "error", "error": message}, is_error=True)


def pictured(fields: Mapping[str, object], frame: Frame, size: Size, *, is_error: bool = False) -> CallToolResult:
    """Return a result with an image, and no structured content, which some clients show in its place. Blocks."""
    picture = _within_limit(encode.resize(frame, size))
    image = ImageContent(data=picture.base64, mime_type=picture.media_type)
    return CallToolResult(content=[_text(_shaped(fields) | size._asdict()), image], is_error=is_error)


def thumbnail(png: bytes) -> str:
    """Return a small picture as a data URL. Blocks."""
    frame = encode.decode(png)
    return Picture.of(frame, frame.size.fit(THUMBNAIL)).url


def _within_limit(frame: Frame) -> Picture:
    """Encode a frame within the limit.

    Quality gives way, never the size: coordinates must mean the same from one screenshot to the next.
    """
    picture = Picture(encode.png(frame), "image/png")
    for quality in (85, 70, 50, 30, 10):
        if len(picture.data) > LARGEST_IMAGE:
            picture = Picture(encode.jpeg(frame, quality), "image/jpeg")
    return picture


def _shaped(fields: Mapping[str, object]) -> dict[str, object]:
    """Return a result with `success` and `status` first. `ok` is the first release's word for `success`."""
    success = fields.get("success", fields.get("ok", True))
    return {"success": success, "status": "succeeded" if success else "error", **fields, "ok": success}


def _text(fields: Mapping[str, object]) -> TextContent:
    return TextContent(text=json.dumps(fields, ensure_ascii=False))

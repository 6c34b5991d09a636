"""Draw a GTK 4 widget, and find its lines of text, from its render nodes. PyGObject 3.42 cannot hold those."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_double, c_float, c_void_p

from gi.repository import Gtk
from PIL import Image

from training.painters.native import Box, union

_LIBRARY = ctypes.CDLL("libgtk-4.so.1")  # Cairo and GObject are found through it.
_WRAPPERS = {"GskClipNode": "clip", "GskRoundedClipNode": "rounded_clip", "GskOpacityNode": "opacity",
             "GskShadowNode": "shadow", "GskColorMatrixNode": "color_matrix",
             "GskTransformNode": "transform"}  # fmt: skip
_RGB24 = 1


def _call(name: str, *arguments, gives=c_void_p):
    """Integers are passed as addresses."""
    function = getattr(_LIBRARY, name)
    function.restype = gives
    return function(*(c_void_p(one) if isinstance(one, int) else one for one in arguments))


@contextmanager
def _node(widget: Gtk.Widget) -> Iterator[int | None]:
    """In the coordinates of the widget's parent. The hash of a GObject is its address."""
    snapshot = Gtk.Snapshot()
    widget.get_parent().snapshot_child(widget, snapshot)
    node = _call("gtk_snapshot_to_node", hash(snapshot))
    yield node
    if node:
        _call("gsk_render_node_unref", node)


def picture(widget: Gtk.Widget, scale: float) -> Image.Image:
    box = widget.compute_bounds(widget.get_parent())[1]
    width, height = round(box.get_width() * scale), round(box.get_height() * scale)
    pixels = ctypes.create_string_buffer(b"\xa0" * 4 * width * height)
    surface = _call(
        "cairo_image_surface_create_for_data", pixels, *map(ctypes.c_int, (_RGB24, width, height, 4 * width))
    )
    _call("cairo_surface_set_device_scale", surface, c_double(scale), c_double(scale))
    context = _call("cairo_create", surface)
    _call("cairo_translate", context, c_double(-box.get_x()), c_double(-box.get_y()))
    with _node(widget) as node:
        _call("gsk_render_node_draw", node, context)
    _call("cairo_destroy", context)
    _call("cairo_surface_destroy", surface)
    return Image.frombytes("RGB", (width, height), pixels.raw, "raw", "BGRX")


def _runs(node: int, x: float, y: float) -> Iterator[tuple[float, Box]]:
    kind = _call("g_type_name_from_instance", node, gives=c_char_p).decode()
    if kind == "GskTextNode":
        _call("gsk_render_node_get_bounds", node, ink := (c_float * 4)())
        baseline = _call("gsk_text_node_get_offset", node, gives=POINTER(c_float))[1]
        yield y + baseline, (x + ink[0], y + ink[1], ink[2], ink[3])
    elif kind == "GskContainerNode":
        for n in range(_call("gsk_container_node_get_n_children", node, gives=ctypes.c_uint)):
            yield from _runs(_call("gsk_container_node_get_child", node, ctypes.c_uint(n)), x, y)
    elif kind in _WRAPPERS:
        across, down = c_float(), c_float()
        if kind == "GskTransformNode":
            transform = _call("gsk_transform_node_get_transform", node)
            _call("gsk_transform_to_translate", transform, byref(across), byref(down))
        yield from _runs(_call(f"gsk_{_WRAPPERS[kind]}_node_get_child", node), x + across.value, y + down.value)


def lines(widget: Gtk.Widget, x: float, y: float) -> list[Box]:
    """The ink of each line, with the origin of the widget's parent at `x`, `y`."""
    found: dict[int, Box] = {}
    with _node(widget) as node:
        for baseline, ink in _runs(node, x, y) if node else []:
            found[round(baseline)] = union(found.get(round(baseline), ink), ink)
    return list(found.values())

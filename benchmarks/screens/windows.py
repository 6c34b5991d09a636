"""The windows on an X display, from the bottom to the top."""

from contextlib import suppress
from dataclasses import dataclass

from Xlib import X
from Xlib.display import Display
from Xlib.error import XError

from benchmarks.screens.boxes import Box


@dataclass(frozen=True)
class Window:
    id: int
    title: str
    box: Box
    """With the frame."""
    inside: Box
    active: bool
    popup: bool
    """A menu or a tooltip, which the window manager leaves alone."""


def stack(display: Display) -> list[Window]:
    root = display.screen().root
    managed, active = list(_read(display, root, "_NET_CLIENT_LIST")), _read(display, root, "_NET_ACTIVE_WINDOW")
    found = []
    for frame in root.query_tree().children:
        with suppress(XError):  # it has closed meanwhile
            attributes, box = frame.get_attributes(), _box(root, frame)
            if attributes.map_state != X.IsViewable or attributes.win_class == X.InputOnly or min(box[2:]) < 12:
                continue
            client = next((each for each in frame.query_tree().children if each.id in managed), None)
            if client:
                title = _read(display, client, "_NET_WM_VISIBLE_NAME") or _read(display, client, "_NET_WM_NAME")
                title = title.decode(errors="replace") if title else client.get_wm_name() or ""
                found.append(Window(client.id, title, box, _box(root, client), client.id in active, False))
            elif box[0] + box[2] > 0:
                found.append(Window(frame.id, "", box, box, False, True))
    return found


def _read(display: Display, window, name: str):
    found = window.get_full_property(display.intern_atom(name), X.AnyPropertyType)
    return found.value if found else []


def _box(root, window) -> Box:
    size, corner = window.get_geometry(), root.translate_coords(window, 0, 0)
    border = size.border_width
    return [corner.x - border, corner.y - border, size.width + 2 * border, size.height + 2 * border]

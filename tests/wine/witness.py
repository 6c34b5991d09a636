"""A Win32 window over the whole screen, which writes each message as a line of JSON, in X's terms.

With a second argument it is an edit control instead, and writes its text at each Enter.
"""

import ctypes
import json
import sys
from ctypes import wintypes
from pathlib import Path

KEYS = {
    0x09: "Tab", 0x0D: "Return", 0x10: "Shift_L", 0x11: "Control_L", 0x12: "Alt_L", 0x1B: "Escape", 0x22: "Next",
    0x28: "Down", 0x5B: "Super_L", 0xBB: "plus", 0xBD: "minus",
    **{0x6F + number: f"F{number}" for number in range(1, 13)},
}  # fmt: skip
PRESSES, RELEASES = {0x201: 1, 0x207: 2, 0x204: 3, 0x20B: 7}, {0x202: 1, 0x208: 2, 0x205: 3, 0x20C: 7}
WHEELS = {0x20A: (5, 4), 0x20E: (6, 7)}
KEY_DOWN, KEY_UP, CHARACTER, MOVE = (0x100, 0x104), (0x101, 0x105), 0x102, 0x200

user32, is_field = ctypes.windll.user32, bool(sys.argv[2:])
log = Path(sys.argv[1]).open("a", encoding="utf-8", newline="", buffering=1)  # noqa: SIM115


def open_window():
    user32.CreateWindowExW.restype = ctypes.windll.gdi32.CreateSolidBrush.restype = ctypes.c_void_p
    name = ctypes.create_unicode_buffer("Witness")
    procedure = ctypes.cast(user32.DefWindowProcW, ctypes.c_void_p)
    brush = ctypes.windll.gdi32.CreateSolidBrush(0x5A1EC8)
    user32.RegisterClassW((ctypes.c_void_p * 9)(0, procedure, 0, 0, 0, 0, brush, 0, ctypes.addressof(name)))
    visible_popup, scrolls = 0x90000000, 0x80
    style, kind = ctypes.c_uint(visible_popup | scrolls), "EDIT" if is_field else name
    window = ctypes.c_void_p(user32.CreateWindowExW(0, kind, "", style, 0, 0, 800, 600, None, None, None, None))
    user32.SetForegroundWindow(window)
    return window


def note(kind, detail="", text=""):
    held = sum(bit for key, bit in ((0x10, 1), (0x11, 4), (0x01, 0x100)) if user32.GetKeyState(key) & 0x8000)
    held &= ~0x100 if kind == "ButtonPress" else ~0  # X gives the state before the event
    state = held | 2 * (user32.GetKeyState(0x14) & 1)
    print(json.dumps([kind, str(detail), [message.pt.x, message.pt.y], state, message.time, text]), file=log)


def key_name():
    name = KEYS.get(message.wParam, chr(message.wParam))
    return name.lower() if len(name) == 1 and not user32.GetKeyState(0x10) & 0x8000 else name


def report():
    kind, high = message.message, ctypes.c_short(message.wParam >> 16).value
    if kind in KEY_DOWN:
        typed = wintypes.MSG()
        user32.TranslateMessage(ctypes.byref(message))
        found = user32.PeekMessageW(ctypes.byref(typed), None, CHARACTER, CHARACTER, 1)
        note("KeyPress", key_name(), chr(typed.wParam) if found else "")
    elif kind in KEY_UP:
        note("KeyRelease", key_name())
    elif kind in PRESSES | RELEASES:
        note("ButtonPress" if kind in PRESSES else "ButtonRelease", (PRESSES | RELEASES)[kind] + high)
    elif kind in WHEELS:
        note("ButtonPress", WHEELS[kind][high > 0])
    elif kind == MOVE:
        note("MotionNotify")
    else:
        user32.DispatchMessageW(ctypes.byref(message))


def edit():
    if message.message in KEY_DOWN and KEYS.get(message.wParam) == "Return":
        user32.GetWindowTextW(window, text := ctypes.create_unicode_buffer(9999), 9999)
        log.write(f"{text.value}\n")
        user32.SetWindowTextW(window, "")
    else:
        user32.TranslateMessage(ctypes.byref(message))
        user32.DispatchMessageW(ctypes.byref(message))


window, message = open_window(), wintypes.MSG()
while user32.GetMessageW(ctypes.byref(message), None, 0, 0) > 0:
    (edit if is_field else report)()

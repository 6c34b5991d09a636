"""The few things that macOS and Windows each do in their own way."""

import contextlib
import ctypes
from typing import Any

from deskhand.core import systems
from deskhand.core.errors import UsageError


class System:
    name = "This system"
    kind: systems.System | None = None
    wheel_click = 1
    """In pynput's units."""
    last_character = 0x10FFFF
    """The highest that pynput types correctly."""
    rightwards = 1
    """The sign of a scroll to the right."""

    def get_ready(self) -> None:
        """Raise `UsageError` if the screen could not be seen or the input would be dropped."""

    def caps_lock(self) -> bool:
        """Return whether Caps Lock is on, and would change what pynput types."""
        return False

    def key_of(self, character: str) -> tuple[int, bool] | None:
        """Return the key that gives `character` and whether it needs Shift. None leaves the choice to pynput."""
        return None

    def is_dead(self, character: str) -> bool:
        """Return whether pynput would type `character` with a key that waits for the next, as ^ does in German."""
        return False

    def active_window(self) -> str | None:
        return None


class MacOS(System):
    name, kind = "macOS", "macos"
    wheel_click = 11  # of 10 pixels each, to go as far as a click does elsewhere
    last_character = 0xFFFF  # pynput sends half of any later one
    rightwards = -1

    def __init__(self, quartz: Any, services: Any) -> None:
        self._quartz, self._services = quartz, services

    def get_ready(self) -> None:
        # Without these, macOS shows only the wallpaper and drops input, and reports neither.
        granted = {
            "Screen Recording": self._quartz.CGPreflightScreenCaptureAccess(),
            "Accessibility": self._services.AXIsProcessTrusted(),
        }
        if missing := [permission for permission, given in granted.items() if not given]:
            raise UsageError(
                f"macOS has not allowed {' or '.join(missing)} for the program that runs Deskhand, such as your "
                "terminal. Allow it in System Settings > Privacy & Security, then restart that program."
            )

    def active_window(self) -> str | None:
        quartz = self._quartz
        windows = quartz.CGWindowListCopyWindowInfo(quartz.kCGWindowListOptionOnScreenOnly, quartz.kCGNullWindowID)
        return next((str(window["kCGWindowNumber"]) for window in windows or () if not window["kCGWindowLayer"]), None)


class Windows(System):
    name, kind = "Windows", "windows"
    _PER_MONITOR_AWARE = ctypes.c_void_p(-4)
    _CAPS_LOCK = 0x14
    _TO_CHARACTER, _DEAD = 2, 0x80000000

    def __init__(self, user32: Any) -> None:
        self._user32 = user32

    def get_ready(self) -> None:
        # Otherwise Windows scales the pointer's coordinates but not the screenshot's.
        with contextlib.suppress(AttributeError):  # before Windows 10, mss sees to it
            self._user32.SetThreadDpiAwarenessContext(self._PER_MONITOR_AWARE)

    def caps_lock(self) -> bool:
        return bool(self._user32.GetKeyState(self._CAPS_LOCK) & 1)

    def key_of(self, character: str) -> tuple[int, bool] | None:
        if ord(character) > 0xFFFF:
            return None
        modifiers, key = divmod(self._user32.VkKeyScanW(ctypes.c_wchar(character)) & 0xFFFF, 256)
        return (key, bool(modifiers)) if modifiers <= 1 else None

    def is_dead(self, character: str) -> bool:
        key, shifted = self.key_of(character) or (0, True)
        return not shifted and bool(self._user32.MapVirtualKeyW(key, self._TO_CHARACTER) & self._DEAD)

    def active_window(self) -> str | None:
        window = self._user32.GetForegroundWindow()
        return hex(window) if window else None


def this_system(platform: str) -> System:
    if platform == "darwin":
        import ApplicationServices
        import Quartz

        return MacOS(Quartz, ApplicationServices)
    return Windows(getattr(ctypes, "windll").user32)  # noqa: B009 (it exists only on Windows)

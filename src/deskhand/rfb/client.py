"""Everything that we know about a connected server, and the replies that it is owed.

The rules:
- Each update is followed by a request for the next, so the canvas stays current.
- After a resize the whole screen is asked for, and again (a few times) while less than all of it has arrived.
- A probe is answered only after the server has read everything that was sent before it.
- Text that we put on the clipboard stays with us until the server asks for it, or goes at once to one that never asks.
- JPEG is allowed only in the first picture, and only if `start` is told so.
"""

from deskhand.core.geometry import Point, Rect, Size
from deskhand.rfb import events, messages
from deskhand.rfb.events import Clip, Encoding, Event

_PREFERRED = (Encoding.TIGHT, Encoding.ZRLE, Encoding.ZLIB, Encoding.HEXTILE, Encoding.RAW)
_FEATURES = (
    Encoding.COPY_RECT, Encoding.FASTEST_COMPRESSION, Encoding.DESKTOP_SIZE, Encoding.LAST_RECT, Encoding.CURSOR,
    Encoding.POINTER_POSITION, Encoding.QEMU_POINTER_MODE, Encoding.QEMU_KEYS, Encoding.LOCK_KEYS, Encoding.FENCE,
    Encoding.EXTENDED_BUTTONS, Encoding.EXTENDED_CLIPBOARD,
)  # fmt: skip
_CLIPBOARD_ABILITIES = Clip.CAPS | Clip.TEXT | Clip.REQUEST | Clip.PEEK | Clip.NOTIFY | Clip.PROVIDE
_FULL_REQUESTS = 3
_LONGEST_UNASKED = 1 << 20


def is_latin_1(text: str) -> bool:
    return max(text, default=" ") <= "\xff"


class Client:
    def __init__(self, size: Size, name: str) -> None:
        self.size = size
        self.features: set[Encoding] = set()
        self.caps_lock: bool | None = None
        self.pointer: Point | None = None
        self.absolute_pointer = True
        self.is_qemu = name.startswith("QEMU")
        self.is_wayvnc = name == "WayVNC"
        self.probes_answered = 0
        self.costly_probes = False
        """Whether it answers a probe with its whole screen, as UltraVNC does."""
        self.clipboard_abilities = Clip(0)
        self.clipboard: str | None = None
        self.clipboard_waiting = False
        """The server has newer text than `clipboard`, and will send it when asked."""
        self.clipboard_fetches = 0
        """How often the server has asked for our text."""
        self._offer: str | None = None
        self._probes_sent = 0
        self._jpeg = False
        self._full_requests = 0

    @property
    def five_buttons(self) -> bool:
        """Whether it is one of the servers that drop sideways scrolls without a word.

        The protocol has no way to ask. Reporting the pointer's position is the mark of x11vnc and TightVNC.
        """
        known = self.is_qemu or self.is_wayvnc or Encoding.POINTER_POSITION in self.features
        return known and Encoding.FENCE not in self.features

    @property
    def paints_cursor(self) -> bool:
        """TigerVNC does, whatever it is asked, until we have moved the pointer."""
        return self.pointer is None and Encoding.FENCE in self.features

    @property
    def unanswered_probe(self) -> bool:
        return self.probes_answered < self._probes_sent

    def start(self, encoding: str | None = None, *, jpeg: bool = False) -> bytes:
        self._jpeg = jpeg and not encoding
        encodings = (Encoding[encoding.upper()],) if encoding else _PREFERRED + (Encoding.FINEST_JPEG,) * self._jpeg
        return messages.set_pixel_format() + messages.set_encodings(encodings + _FEATURES) + self._request(full=True)

    def handle(self, event: Event, *, complete: bool) -> bytes:
        """Take note of an event and return the reply. `complete` is the canvas's."""
        match event:
            case events.Updated():
                self.size = event.size
                if event.resized:
                    self._full_requests = 0
                if (event.corner or event.resized) and Encoding.FENCE not in self.features:
                    whole = event.area >= event.size.rect.area and not event.changed
                    self.costly_probes |= self.unanswered_probe and whole
                    self.probes_answered = self._probes_sent
                exact = b""
                if self._jpeg and event.area:
                    self._jpeg, exact = False, messages.set_encodings(_PREFERRED + _FEATURES)
                return exact + self._request(full=not complete and self._full_requests < _FULL_REQUESTS)
            case events.Fence() if event.flags & messages.FENCE_REQUEST:
                self.features.add(Encoding.FENCE)
                understood = messages.FENCE_BLOCK_BEFORE | messages.FENCE_BLOCK_AFTER
                return messages.fence(event.flags & understood, event.payload)
            case events.Fence():
                self.probes_answered = min(self._probes_sent, int.from_bytes(event.payload))
            case events.Supports():
                self.features.add(event.encoding)
            case events.CapsLock():
                self.caps_lock = event.on
            case events.PointerMoved():
                self.features.add(Encoding.POINTER_POSITION)
                self.pointer = event.to
            case events.PointerMode():
                self.is_qemu, self.absolute_pointer = True, event.absolute
            case events.Copied():
                self.clipboard, self.clipboard_waiting = event.text, False
            case events.ClipboardMessage():
                return self._clipboard_reply(event.flags)
        return b""

    def probe(self) -> tuple[int, bytes]:
        """Return a question that every server must answer, and what `probes_answered` will reach when it has."""
        self._probes_sent += 1
        if Encoding.FENCE in self.features:
            flags = messages.FENCE_REQUEST | messages.FENCE_BLOCK_BEFORE
            return self._probes_sent, messages.fence(flags, self._probes_sent.to_bytes(8))
        question = messages.request_update(Rect(0, 0, 1, 1), incremental=False)
        if self.is_qemu and Encoding.EXTENDED_CLIPBOARD in self.features:
            # An idle QEMU looks at its screen only every 3 s. Input wakes it, and so does any clipboard message.
            question += messages.clipboard(Clip.PEEK)
        return self._probes_sent, question

    def offer_clipboard(self, text: str | None) -> bytes:
        """Return the message that offers a text.

        None withdraws our text. Without the extended clipboard, the text must be Latin-1, except for wayvnc.
        """
        self.clipboard, self.clipboard_waiting, self._offer = text, False, text
        if Clip.NOTIFY in self.clipboard_abilities:
            return self._clipboard_reply(Clip.PEEK)
        if Clip.PROVIDE in self.clipboard_abilities and not is_latin_1(text or ""):
            return messages.provide_clipboard(text or "")
        return messages.cut_text(text or "", "utf-8" if self.is_wayvnc else "latin-1")

    def give_clipboard(self, text: str) -> bytes:
        """Send Unicode to a server that never asks. `clipboard` is unknown until the server says what it holds."""
        self.clipboard = None
        return messages.cut_text(text, "utf-8") if self.is_wayvnc else messages.provide_clipboard(text)

    def request_clipboard(self) -> bytes:
        return messages.clipboard(Clip.REQUEST | Clip.TEXT)

    def _request(self, *, full: bool) -> bytes:
        self._full_requests += full
        return messages.request_update(self.size.rect, incremental=not full)

    def _clipboard_reply(self, flags: int) -> bytes:
        if flags & Clip.CAPS:
            if flags & Clip.TEXT and flags & (Clip.NOTIFY | Clip.PROVIDE):
                self.features.add(Encoding.EXTENDED_CLIPBOARD)
                self.clipboard_abilities = Clip(flags)
                # How much text it may send unasked: none, if it can announce a copy.
                unasked = 0 if flags & Clip.NOTIFY else _LONGEST_UNASKED
                return messages.clipboard(_CLIPBOARD_ABILITIES, unasked.to_bytes(4))
        elif flags & Clip.NOTIFY:
            self.clipboard_waiting = bool(flags & Clip.TEXT)
            if self.clipboard_waiting or self._offer is None:
                self.clipboard = self._offer = None
        elif flags & Clip.PEEK:
            return messages.clipboard(Clip.NOTIFY | (0 if self._offer is None else Clip.TEXT))
        elif flags & Clip.REQUEST and self._offer is not None:
            self.clipboard_fetches += 1
            return messages.provide_clipboard(self._offer)
        return b""

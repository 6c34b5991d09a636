"""Real VNC and X servers on loopback, each started by a `with` block and gone after it."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from deskhand.rfb.auth import password_file

PATIENCE = 60
PASSWORD = "s3cret"
NOBODY = 65534

# A boot sector that writes ">" to the debug port, and then each key that the BIOS gives it.
ECHO_GUEST = bytes.fromhex(
    "b03e e6e9 fb"  # mov al,'>'; out 0E9h,al; sti
    "b401 cd16 7503 f4 ebf7"  # poll: mov ah,1; int 16h; jnz read; hlt; jmp poll
    "31c0 cd16 e6e9 ebef"  # read: xor ax,ax; int 16h; out 0E9h,al; jmp poll
).ljust(510, b"\0") + bytes.fromhex("55aa")


def wait_for(look: Callable[[], object], what: str, seconds: float = PATIENCE):
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.02)
    return seen


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port: int) -> bool:
    """Without connecting: servers count a dropped connection as a failed login."""
    return bool(re.search(rf"0100007F:{port:04X} \S+ 0A ", Path("/proc/net/tcp").read_text()))


@dataclass
class Server:
    """A desktop, and the programs running on it."""

    folder: Path
    address: str = ""
    password: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    user: int | None = None
    process: subprocess.Popen | None = None
    """The one that speaks VNC or RDP."""
    started: list[subprocess.Popen] = field(default_factory=list)

    def launch(self, *command: object, **options) -> subprocess.Popen:
        with (self.folder / "log").open("ab") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "cwd": self.folder, **options}
            process = subprocess.Popen(
                [*map(str, command)], env=self.env, user=self.user, group=self.user, process_group=0, **options
            )
        self.started.append(process)
        return process

    def run(self, *command: object) -> str:
        done = subprocess.run(
            [*map(str, command)], env=self.env, user=self.user, capture_output=True, timeout=PATIENCE, check=True
        )
        return done.stdout.decode()

    def stop(self, process: subprocess.Popen) -> None:
        self.started.remove(process)
        for number in (signal.SIGCONT, signal.SIGTERM):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(3)
        with contextlib.suppress(ProcessLookupError), process:
            os.killpg(process.pid, signal.SIGKILL)

    def listen(self, port: int, *command: object, **options) -> subprocess.Popen:
        process = self.launch(*command, **options)
        wait_for(lambda: is_listening(port) or process.poll() is not None, f"{command[0]} to listen")
        assert process.poll() is None, self.log()
        return process

    def start_x(self, *command: object) -> subprocess.Popen:
        reading, writing = os.pipe()
        process = self.launch(*command, "-displayfd", writing, "-noreset", pass_fds=[writing])
        os.close(writing)
        with os.fdopen(reading) as pipe:
            self.env["DISPLAY"] = f":{pipe.readline().strip()}"
        assert self.env["DISPLAY"] != ":", self.log()
        return process

    def manage_windows(self) -> None:
        """A window that opens while the manager is starting can lose the focus, or never be shown."""
        self.launch("openbox", "--startup", f"touch {self.folder}/managed")
        wait_for((self.folder / "managed").exists, "Openbox")

    def password_path(self) -> Path:
        self.password = PASSWORD
        (path := self.folder / "passwd").write_bytes(password_file(PASSWORD))
        return path

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")[-3000:]


@contextlib.contextmanager
def _server() -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="desk", ignore_cleanup_errors=True) as folder:
        env = {"PATH": os.environ["PATH"], "HOME": folder, "LANG": "C.UTF-8", "NO_AT_BRIDGE": "1"}
        server = Server(Path(folder), env=env | {"DBUS_SESSION_BUS_ADDRESS": "disabled:"})
        try:
            yield server
        finally:
            for process in server.started[::-1]:
                server.stop(process)


@contextlib.contextmanager
def tigervnc(*options: object, size: str = "800x600", layout: str = "", port: int = 0) -> Iterator[Server]:
    with _server() as server:
        port = port or free_port()
        server.address = f"127.0.0.1::{port}"
        server.process = server.start_x(
            "Xtigervnc", "-geometry", size, "-depth", 24, "-interface", "127.0.0.1", "-rfbport", port,
            "-PasswordFile", server.password_path(), "-SecurityTypes", "VncAuth", "-UseBlacklist=0", *options,
        )  # fmt: skip
        if layout:
            server.run("setxkbmap", layout)
        yield server


@contextlib.contextmanager
def xvfb(size: str = "800x600", layout: str = "") -> Iterator[Server]:
    with _server() as server:
        server.address = "local"
        server.process = server.start_x("Xvfb", "-screen", 0, f"{size}x24", "-nolisten", "tcp")
        if layout:
            server.run("setxkbmap", layout)
        yield server


@contextlib.contextmanager
def x11vnc(*options: object, size: str = "800x600", layout: str = "") -> Iterator[Server]:
    with xvfb(size, layout) as server:
        server.env["X11VNC_AVOID_WINDOWS"] = "never"  # or it would ignore the clipboard for its first minute
        port = free_port()
        server.address = f"127.0.0.1::{port}"
        server.process = server.listen(
            port, "x11vnc", "-rfbport", port, "-localhost", "-noipv6", "-rfbportv6", "-1", "-forever", "-shared",
            "-rfbauth", server.password_path(), *options,
        )  # fmt: skip
        yield server


@contextlib.contextmanager
def tightvnc(size: str = "800x600") -> Iterator[Server]:
    with _server() as server:
        port = free_port()
        server.address = f"127.0.0.1::{port}"
        # It cannot pick a free display, so it takes the number of its port, within what X11's own ports allow.
        server.env["DISPLAY"] = f":{port % 30000 + 1000}"
        server.process = server.listen(
            port, "Xtightvnc", server.env["DISPLAY"], "-geometry", size, "-depth", 24, "-rfbport", port, "-localhost",
            "-rfbauth", server.password_path(), "-nolisten", "tcp", "-ac", "-fp", "/usr/share/fonts/X11/misc/",
        )  # fmt: skip
        server.launch("xprop", "-root", "-spy")  # it resets whenever its last client leaves
        yield server


@contextlib.contextmanager
def wayvnc(
    size: str = "800x600", layout: str = "us", configure: Callable[[Path], str] = lambda _: ""
) -> Iterator[Server]:
    """Headless sway, with Xwayland so that the same X applications can report what arrived."""
    with _server() as server:
        folder, port = server.folder, free_port()
        if os.getuid() == 0:  # sway will not run as root
            server.user = NOBODY
            os.chown(folder, NOBODY, NOBODY)
        (folder / "wayvnc").write_text(configure(folder))
        (folder / "sway").write_text(
            f"output HEADLESS-1 resolution {size}\ndefault_border none\nxwayland force\nswaybg_command -\n"
            f"exec echo $DISPLAY $WAYLAND_DISPLAY > {folder}/displays\n"
        )
        server.env |= {"XDG_RUNTIME_DIR": str(folder), "WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"}
        server.env |= {"WLR_LIBINPUT_NO_DEVICES": "1", "XDG_SESSION_TYPE": "wayland"}
        server.launch("sway", "--config", folder / "sway")
        displays = wait_for(lambda: (folder / "displays").exists() and (folder / "displays").read_text(), "sway")
        server.env["DISPLAY"], server.env["WAYLAND_DISPLAY"] = displays.split()
        server.address = f"127.0.0.1::{port}"
        server.process = server.listen(port, "wayvnc", "-C", folder / "wayvnc", "-k", layout, "127.0.0.1", port)
        yield server


@contextlib.contextmanager
def qemu(*, tablet: bool = True) -> Iterator[Server]:
    """Its guest writes what is typed to `typed`, and QEMU traces input to `trace`."""
    with _server() as server:
        folder, port = server.folder, free_port()
        (folder / "disk").write_bytes(ECHO_GUEST.ljust(1 << 20, b"\0"))
        server.address = f"127.0.0.1::{port}"
        server.process = server.listen(
            port, "qemu-system-x86_64", "-m", 16, "-nic", "none", "-vnc", f"127.0.0.1:{port - 5900}",
            "-drive", f"file={folder}/disk,format=raw", "-debugcon", f"file:{folder}/typed", "-monitor", "stdio",
            "-trace", "input_event_*", "-D", folder / "trace", "-device", "virtio-tablet-pci", stdin=subprocess.PIPE,
        )  # fmt: skip
        wait_for(lambda: (folder / "typed").read_bytes(), "the guest to boot")
        if tablet:  # the guest has no driver to turn it on
            _monitor(server, "info mice")
            number = wait_for(lambda: re.search(r"#(\d+): QEMU Virtio Tablet", server.log()), "the list of mice")[1]
            _monitor(server, f"mouse_set {number}\ninfo mice")
            wait_for(lambda: f"* Mouse #{number}" in server.log(), "the tablet")
        yield server


def _monitor(server: Server, command: str) -> None:
    server.process.stdin.write(f"{command}\n".encode())
    server.process.stdin.flush()


SERVERS = {"tigervnc": tigervnc, "x11vnc": x11vnc, "tightvnc": tightvnc, "wayvnc": wayvnc, "x11": xvfb}
"""Those that run X applications."""

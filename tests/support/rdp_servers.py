"""Real RDP servers on loopback, each in front of an X display where applications report what arrived."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tests.support.certificates import make_certificate
from tests.support.vnc_servers import PASSWORD, Server, free_port, tigervnc, wait_for, xvfb

CHANNEL_SOCKETS = Path("/run/xrdp/sockdir")


@contextlib.contextmanager
def xrdp(size: str = "800x600", layout: str = "", *, channels: bool = False) -> Iterator[Server]:
    """xrdp with TLS, in front of TigerVNC. With `channels`, xrdp-chansrv carries the clipboard, as after a login."""
    with tigervnc(
        "-AlwaysShared", "-SendPrimary=0", f"-SendCutText={not channels:d}", size=size, layout=layout
    ) as server:
        folder, port, number = server.folder, free_port(), server.env["DISPLAY"][1:]
        certificate, key, _ = make_certificate(folder)
        if channels:
            CHANNEL_SOCKETS.mkdir(parents=True, exist_ok=True)
            server.launch("/usr/sbin/xrdp-chansrv")
            wait_for((CHANNEL_SOCKETS / f"xrdp_chansrv_socket_{number}").exists, "xrdp-chansrv")
        (folder / "xrdp.ini").write_text(
            f"[Globals]\nport=tcp://127.0.0.1:{port}\nfork=false\ntcp_nodelay=true\nsecurity_layer=tls\n"
            f"certificate={certificate}\nkey_file={key}\nautorun=desktop\nallow_channels=true\nmax_bpp=32\n"
            "bitmap_cache=true\nbitmap_compression=true\nbulk_compression=true\nnew_cursors=true\nuse_fastpath=both\n"
            f"[Logging]\nLogFile={folder}/xrdp.log\nLogLevel=INFO\nEnableSyslog=false\n[Channels]\ncliprdr=true\n"
            f"[desktop]\nname=desktop\nlib=libvnc.so\nip=127.0.0.1\nport={server.address.rpartition(':')[2]}\n"
            "username=na\npassword=ask\n" + f"chansrvport=DISPLAY({number})\n" * channels
        )
        server.address = f"rdp://ann@127.0.0.1:{port}?size={size}"
        server.process = server.listen(port, "/usr/sbin/xrdp", "--nodaemon", "--config", folder / "xrdp.ini")
        yield server


@contextlib.contextmanager
def shadow(size: str = "800x600", layout: str = "", *, domain: str = "", password: str = PASSWORD) -> Iterator[Server]:
    """FreeRDP's shadow server, with NLA. It makes a certificate of its own, and shares no clipboard."""
    with xvfb(size, layout) as server:
        md4 = ["openssl", "dgst", "-md4", "-provider", "legacy", "-binary"]
        digest = subprocess.run(md4, input=password.encode("utf-16-le"), capture_output=True, check=True).stdout
        (users := server.folder / "users").write_text(f"ann:{domain}::{digest.hex()}:::\n")
        port = free_port()
        server.address, server.password = f"rdp://ann@127.0.0.1:{port}", password
        server.process = server.listen(
            port, "freerdp-shadow-cli", "/bind-address:127.0.0.1", f"/port:{port}", "/sec:nla", "+auth",
            f"/sam-file:{users}",
        )  # fmt: skip
        yield server


SERVERS = {"xrdp": xrdp, "shadow": shadow}

import contextlib
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import DesktopError
from deskhand.rfb.auth import password_file
from deskhand.rfb.handshake import Login, StartTls, handshake

GREETING = b"RFB 003.008\n"
WELCOME = struct.pack(">IHH16xI", 0, 640, 480, 2) + b"vm"


def converse(heard: bytes, login: Login):
    """The welcome, and everything that the client did."""
    steps, did, answer = handshake(login), [], None
    try:
        while True:
            step, answer = steps.send(answer), b""
            if isinstance(step, int):
                if step > len(heard):
                    steps.throw(DesktopError("closed"))
                answer, heard = heard[:step], heard[step:]
            else:
                did.append(step)
    except StopIteration as finished:
        return finished.value, did


def vencrypt(*subtypes: int) -> bytes:
    return GREETING + b"\1\x13\0\2\0" + struct.pack(f">B{len(subtypes)}I", len(subtypes), *subtypes)


def test_the_password_file_is_the_one_that_vncpasswd_writes():
    assert password_file("password").hex() == "dbd83cfd727a1458"


def test_a_certificate_is_preferred_and_comes_before_the_password():
    welcome, did = converse(vencrypt(2, 258, 261) + b"\1" + bytes(16) + WELCOME, Login("pw"))
    assert did[3:5] == [struct.pack(">I", 261), StartTls(anonymous=False)]
    assert welcome == ((640, 480), "vm", False)


def test_a_password_never_crosses_a_network_in_the_clear():
    with pytest.raises(DesktopError, match="unencrypted"):
        converse(vencrypt(256) + WELCOME, Login("pw", "me"))
    assert converse(vencrypt(256) + WELCOME, Login("pw", "me", private=True))[1][4].endswith(b"mepw")


@pytest.mark.parametrize("offer", [GREETING + b"\1\2", vencrypt(258, 2)])
def test_a_server_known_to_have_a_certificate_cannot_do_without(offer):
    with pytest.raises(DesktopError, match="should have a certificate"):
        converse(offer + bytes(17) + WELCOME, Login("pw", needs_certificate=True))


@pytest.mark.parametrize(
    ("heard", "complaint"),
    [
        (GREETING + b"\2\x81\5", r"129 \(RA2-256\), 5 \(RA2\)"),
        (GREETING + b"\3\x13\x81\5\0\2\0\1\0\0\1\x07", r"263 \(X509SASL\).*19 \(VeNCrypt\), 129 \(RA2-256\), 5 "),
        (GREETING + b"\1\x1e", "needs a user name"),
        (GREETING + b"\0\0\0\0\x0cToo many\x1b[2J", r"turned the connection away: Too many \[2J"),
        (b"RFB 003.003\n\0\0\0\0\0\0\0\4busy", "turned the connection away: busy"),
        (GREETING + b"\1\2" + bytes(16) + b"\0\0\0\1", r"rejected the password\.$"),
        (GREETING + b"\1\1" + WELCOME[:24] + b"\xff\xff\xff\xff", "over the limit"),
        (b"SSH-2.0-OpenSSH\r\n", "not a VNC server"),
        (b"RFB 002.000\n", "3.3 or later"),
    ],
)
def test_a_refusal_names_its_cause(heard, complaint):
    with pytest.raises(DesktopError, match=complaint):
        converse(heard, Login("pw"))


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(
    st.sampled_from([b"", b"RFB 003.003\n\0\0\0", b"RFB 003.007\n", GREETING + b"\1\x1e\0\2\0\x10", vencrypt()[:-1]]),
    st.binary(max_size=100),
)
def test_any_greeting_ends_in_a_welcome_or_a_plain_error(start, rest):
    with contextlib.suppress(DesktopError):
        assert converse(start + rest, Login("pw", "me"))[0].name.isprintable()

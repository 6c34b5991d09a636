import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.address import WebSocketOptions, parse_address, parse_monitor
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.keys import KEYSYMS, keysym, parse_chord

seeded = settings(derandomize=True, deadline=None, max_examples=1000, database=None)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("host::5901", "host::5901"),
        ("host::22", "host::22"),
        (" Host:1\n", "host::5901"),
        ("host:99", "host::5999"),
        ("host:100", "host::100"),
        (":2", "localhost::5902"),
        ("vnc://host", "host::5900"),
        ("VNC://host:5901/", "host::5901"),
        ("vnc://[::1]:5901", "[::1]::5901"),
        ("[0:0::1]:1", "[::1]::5901"),
        ("vnc://ann@mac.local", "mac.local::5900"),
        ("ws://host", "ws://host:80/"),
        ("wss://host/a/b?token=hush", "wss://host:443/a/b"),
        ("unix:/run/my vm.sock", "unix:/run/my vm.sock"),
        ("unix:///run/vm.sock", "unix:/run/vm.sock"),
        ("rdp://ann@Desk?size=1024x768&os=windows", "rdp://ann@desk:3389"),
        ("rdp://CORP%5Cann@desk:3390", "rdp://CORP%5Cann@desk:3390"),
        ("rdp://ann@desk?domain=CORP&gateway=gate", "rdp://CORP%5Cann@desk:3389?gateway=gate:443"),
    ],
)
def test_forms(text, meaning):
    assert str(parse_address(text)) == meaning


def test_a_websocket_keeps_its_own_query_and_gives_up_our_options():
    address = parse_address("ws://host/p?token=a%26b&layout=de&id=1&key_delay=0.05")
    assert (address.path, address.options) == ("/p?token=a%26b&id=1", WebSocketOptions(layout="de", key_delay=0.05))
    assert "token" not in repr(address)


def test_an_rdp_server_has_a_desktop_for_each_user():
    ann, also_ann, bob = map(parse_address, ("rdp://ann@localhost", "rdp://Ann@127.0.0.1:3389", "rdp://bob@localhost"))
    assert ann.screen == also_ann.screen != bob.screen


def test_spellings_of_one_server_agree():
    assert len({parse_address(text).server for text in ("localhost:1", "127.0.0.1::5901", "vnc://[::1]:5901")}) == 1


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "not a desktop's address"),
        ("host", "not a desktop's address"),
        ("host::", "not a desktop's address"),
        ("host:-1", "not a desktop's address"),
        ("http://host:80", "not a desktop's address"),
        ("vnc://", "not a desktop's address"),
        ("host::0", "out of range"),
        ("host::65536", "out of range"),
        ("a..b:1", "not a host's name"),
        ("unix:", "socket's path"),
        ("vnc://ann:hush@host", "must not hold a password"),
        ("vnc://ann:hush/?x@host", "must not hold a password"),
        ("host:1?password=hush", "option must be one of"),
        ("host:1?timeout=nan", "number of seconds"),
        ("host:1?layout=xx", "us, gb"),
        ("host:1?fingerprint=12", "64 hexadecimal"),
        ("host:1?os=dos", "windows, macos, linux"),
        ("host:1?size=800x600", "option must be one of"),
        ("rdp://ann:hush@host", "must not hold a password"),
        ("rdp://ann@host?size=8x6", "like 1280x800"),
        ("rdp://A%5Cann@host?domain=B", "given twice"),
        ("rdp://ann@host?gateway=bob:hush@gate", "gateway must be a host"),
        pytest.param("a:" * 2000 + "]/@", "not a desktop's address", id="colons"),
        pytest.param("h" * 5000 + ":1", "too long", id="long"),
    ],
)
def test_a_bad_address_says_why_and_quotes_no_password(text, complaint):
    with pytest.raises(UsageError, match=complaint) as refused:
        parse_address(text)
    assert "hush" not in str(refused.value)


def test_monitors():
    assert [parse_monitor(text) for text in ("local", "local?monitor=all", "local?monitor=2")] == [None, None, 2]
    with pytest.raises(UsageError, match="count from 1"):
        parse_monitor("local?monitor=0")


PIECES = ["vnc://", "ws://", "wss://", "unix:", ":", "::", "[", "]", "::1", "@", "/", "?", "&", "=", "%", "5901", "h"]


@seeded
@given(st.lists(st.sampled_from([*PIECES, "rdp://", "timeout=", "."]) | st.text(max_size=2), max_size=8).map("".join))
def test_any_address_is_refused_or_reads_back_as_it_is_shown(text):
    try:
        shown = str(parse_address(text))
    except UsageError:
        return
    assert str(parse_address(shown)) == shown.strip()


@seeded
@given(st.lists(st.sampled_from([*KEYSYMS, "+", "-", " "]) | st.text(max_size=3), max_size=6).map("".join))
def test_any_chord_is_refused_or_stable_and_has_keysyms(text):
    with contextlib.suppress(ActionError):
        chord = parse_chord(text)
        assert all(0 < keysym(key) < 1 << 32 for key in chord)
        assert parse_chord(chord) == chord


def test_a_very_long_chord_is_not_a_crash():
    with pytest.raises(ActionError):
        parse_chord("ctrl-" * 5000 + "a")


@pytest.mark.parametrize("keys", [["down", "down"], ["TAB", "Tab"], "ctrl+k+K", ["ctrl+a", "delete"]])
def test_keys_meant_one_after_another_are_not_pressed_as_one_chord(keys):
    with pytest.raises(ActionError, match="one after another"):
        parse_chord(keys)


@pytest.mark.parametrize("keys", [["ctrl+shift", "t"], ["ctrl", "shift+t"], ["Control_L", "ctrl", "shift", "T"]])
def test_a_chord_may_come_in_parts(keys):
    assert parse_chord(keys) == ("ctrl", "shift", "t")

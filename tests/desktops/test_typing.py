"""Unicode, layouts and Caps Lock on the two desktops where any text must arrive. The full table is a benchmark."""

import asyncio

import pytest

from deskhand.core.actions import Press, Type
from deskhand.core.address import LAYOUTS
from deskhand.core.errors import ActionError, DesktopError
from deskhand.desktops.gestures import Gestures
from deskhand.desktops.layouts import positions
from tests.support.vnc_servers import SERVERS, tigervnc
from tests.support.witnesses import FIELDS, Xev, eventually, opened, terminal

MIXED = "Spaß ÀÉÜ € Привет “q” — 😀"
CJK = "".join(chr(0x4E00 + 7 * index) for index in range(300))


@pytest.fixture(params=["tigervnc", "x11"])
def server(request):
    with SERVERS[request.param]() as server:
        yield server


async def types_exactly(gestures, field, text, **options):
    field.forget()
    await gestures.perform(Type(text=text), **options)
    assert await eventually(field.text, text) == text


@pytest.mark.parametrize("application", FIELDS)
async def test_any_text_arrives_and_the_clipboard_is_put_back(server, application):
    def clipboard():
        return asyncio.to_thread(server.run, "sh", "-c", "xclip -o -selection clipboard; true")

    server.manage_windows()
    async with opened(server) as desktop:
        with FIELDS[application](server) as field:
            await field.ready(gestures := Gestures(desktop))
            server.launch("sh", "-c", "printf 'mine ✓' | xclip -quiet -selection clipboard")
            assert await eventually(desktop.clipboard, "mine ✓") == "mine ✓"
            await types_exactly(gestures, field, "é ü 日本\n")
            await types_exactly(gestures, field, f"{MIXED}\nplain\n{CJK}\n")
            assert await eventually(clipboard, "mine ✓") == "mine ✓"


@pytest.mark.parametrize("kind", ["x11vnc", "wayvnc"])
async def test_accents_arrive_through_servers_that_do_not_fetch_a_paste(kind):
    with SERVERS[kind]() as server, terminal(server) as field:
        async with opened(server) as desktop:
            await field.ready(gestures := Gestures(desktop))
            await types_exactly(gestures, field, "Éé ж Grüße € 日\n")
            if kind != "wayvnc":
                with pytest.raises(ActionError, match="lower case"):
                    await gestures.perform(Type(text="Ж"))


async def test_a_character_that_the_server_drops_is_an_error():
    with SERVERS["x11vnc"]("-noadd_keysyms") as server, terminal(server) as field:
        async with opened(server, "timeout=4") as desktop:
            await field.ready(gestures := Gestures(desktop))
            with pytest.raises(DesktopError, match="no sign of '日'"):
                await gestures.perform(Type(text="a日b"))
            assert field.text() == "a"


@pytest.mark.parametrize("layout", ["de", "fr", "us,ru"])
async def test_another_layout_with_caps_lock_on(server, layout):
    server.run("setxkbmap", layout)
    async with opened(server) as desktop:
        with terminal(server) as field:
            await field.ready(gestures := Gestures(desktop))
            await gestures.perform(Press(keys="capslock"))
            await types_exactly(gestures, field, "#include <stdio.h> y-z/*@ Aa {[1]} ~|\\\n")
            assert "Caps Lock:   on" in server.run("xset", "q")


async def test_a_chord_keeps_its_meaning_with_caps_lock_on(server):
    app = Xev(server)
    async with opened(server) as desktop:
        await app.ready(gestures := Gestures(desktop))
        for keys in ("capslock", "ctrl+a", "pause"):
            await gestures.perform(Press(keys=keys))
        await eventually(lambda: "-Pause" in app.strokes())
        assert [key for key in app.strokes() if key[0] == "+"] == ["+Caps_Lock", "+Control_L", "+A", "+Pause"]


async def test_a_secret_is_never_pasted_or_quoted(server):
    async with opened(server) as desktop:
        with terminal(server) as field:
            await field.ready(gestures := Gestures(desktop))
            with pytest.raises(ActionError, match="never pasted") as refused:
                await gestures.perform(Type(text=f"pw{CJK}"), secret=True)
            assert not set(CJK) & set(str(refused.value))
            await types_exactly(gestures, field, "Hunter2!\n", secret=True)


async def test_a_paste_that_nothing_takes_is_an_error():
    with tigervnc() as server:
        async with opened(server, "timeout=3") as desktop:
            with pytest.raises(ActionError, match="no application took the text"):
                await Gestures(desktop).perform(Type(text="日本"))


async def test_a_server_that_refuses_the_clipboard_is_not_reported_as_having_typed_nothing():
    with tigervnc("-AcceptCutText=0") as server, terminal(server) as field:
        server.run("xprop", "-root", "-f", "CUT_BUFFER0", "8s", "-set", "CUT_BUFFER0", "other text")
        async with opened(server, "timeout=5") as desktop:
            await field.ready(gestures := Gestures(desktop))
            with pytest.raises(DesktopError, match="may have pasted something else"):
                await gestures.perform(Type(text="日本"))


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_our_key_positions_agree_with_xkb(layout):
    text = "".join(key for key in positions(layout) if len(key) == 1) + "\n"
    with tigervnc("-RawKeyboard", layout=layout) as server:
        async with opened(server, f"layout={layout}&typing=scancodes") as desktop:
            with terminal(server) as field:
                await field.ready(gestures := Gestures(desktop))
                await types_exactly(gestures, field, text)

"""Each parser as a function of bytes, with good inputs to start from. Each `assert` is a promise about a result."""

import ast
import asyncio
import contextlib
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import httpx2
import numpy as np
import yaml

from deskhand.api.starting import _own_settings
from deskhand.core.actions import Type
from deskhand.core.address import is_local, parse_address, parse_monitor
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.frame import Frame
from deskhand.core.keys import keysym, parse_chord
from deskhand.core.outcomes import Proposed, Step
from deskhand.models import failures, wire
from deskhand.models.base import BadReply, ModelSettings, Observation
from deskhand.models.json_dialect.read import read_reply
from deskhand.models.open import open_model
from deskhand.models.view import Framing
from deskhand.rfb import canvas, messages
from deskhand.rfb.client import Client
from deskhand.rfb.handshake import Login
from deskhand.routines.loading import parse_routine
from deskhand.runs.journal import JOURNAL, read_journal
from deskhand.runs.logs import describe
from deskhand.runs.reports import write_reports
from deskhand.runs.timeline import Timeline
from deskhand.safety import netrc
from deskhand.safety.policy import Guard, Policy, load_policy
from deskhand.settings import load_settings
from deskhand.vision.encode import jpeg
from tests.models.test_native_actions import GOOD
from tests.rfb import test_handshake, test_parser
from tests.support.fake_vnc import APPLE_PRIME, rect, update

ROOT = Path(__file__).parents[2]
SCREEN = Frame(np.zeros((500, 1000, 3), np.uint8))


@dataclass(frozen=True)
class Parser:
    read: Callable[[bytes], object]
    seeds: list[bytes]
    words: list[str]


def _words(*patterns: str) -> list[str]:
    """The short strings in a parser's own source, which are the words that it looks for."""
    trees = [ast.parse(path.read_text()) for each in patterns for path in (ROOT / "src/deskhand").glob(each)]
    texts = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return sorted({word for text in texts if isinstance(text, str) and text.islower() for word in text.split()})


def _text(data: bytes) -> str:
    """As an argument of a command arrives."""
    return data.decode(errors="surrogateescape")


def _json(*values: object) -> list[bytes]:
    return [json.dumps(value).encode() for value in values]


def handshake() -> Parser:
    def read(data: bytes) -> None:
        way = data[0] if data else 0
        login = Login("pw" if way & 1 else None, "me" if way & 2 else None, bool(way & 4), bool(way & 8))
        assert test_handshake.converse(data[1:], login)[0].name.isprintable()

    apple = b"\1\x1e\0\3\0\x42" + APPLE_PRIME.to_bytes(66) + (7**150).to_bytes(66)
    starts = [b"RFB 003.003\n\0\0\0\2" + bytes(16), b"RFB 003.007\n\1\2" + bytes(16)]
    starts += [test_handshake.GREETING + offer for offer in (b"\2\1\2", apple)]
    starts += [test_handshake.vencrypt(256), test_handshake.vencrypt(2, 258, 261) + b"\1" + bytes(16)]
    return Parser(read, [b"\7" + start + test_handshake.WELCOME for start in starts], ["RFB ", "003.889\n"])


def updates() -> Parser:
    """What stands between two <z> is compressed after the damage, so that damage gets past zlib to the tiles."""

    def read(data: bytes) -> None:
        parts = data.split(b"<z>", 20)
        parts[1::2] = (test_parser.sized(test_parser.deflate(part)) for part in parts[1::2])
        data = b"".join(parts)
        client = Client(test_parser.SIZE, "")
        with patch.object(canvas, "MAX_PIXELS", 1 << 18):  # or the time would go on painting huge screens
            parser, events = test_parser.parse(data[: len(data) // 2], data[len(data) // 2 :])
        for event in events:
            client.handle(event, complete=parser.canvas.complete)
            client.probe()
        parser.close()

    red, green = test_parser.BGR[:2]
    tiles = [b"\0" + bytes(96), b"\1" + red, b"\2" + red + green + bytes(4), b"\x80" + red + b"\x1f"]
    picture = jpeg(Frame(test_parser.NOISE), 50)
    rects = [rect(0, 0, 8, 4, 16, b"<z>" + tile + b"<z>") for tile in (*tiles, b"\x82" + red + green + b"\x81\x1e\0")]
    rects += [rect(0, 0, 8, 4, 7, bytes([0x90, len(picture) & 0x7F | 0x80, len(picture) >> 7]) + picture)]
    rects += [rect(0, 0, 2, 2, 6, b"<z>" + bytes(16) + b"<z>"), rect(1, 1, 2, 2, 1, bytes(4)), rect(0, 0, 70, 70, -223)]
    rects += [rect(0, 0, 9, 9, -308, b"\1" + bytes(19)), rect(0, 0, 0, 0, -307, b"\0\0\0\1a"), rect(1, 0, 0, 0, -257)]
    clips = [messages.provide_clipboard("é\n"), *(messages.clipboard(1 << bit | 1 << 27 | 1) for bit in range(24, 28))]
    seeds = [*map(test_parser.stream_of, test_parser.SAMPLES), *map(update, rects), messages.fence(1 << 31, b"a")]
    return Parser(read, seeds + [b"\3" + clip[1:] for clip in clips], ["<z>"])


def addresses() -> Parser:
    def read(data: bytes) -> None:
        if is_local(text := _text(data)):
            parse_monitor(text)
        else:
            address = parse_address(text)
            assert address.scheme == "unix" or 0 < address.port < 65536
            assert str(address).isprintable()

    seeds = "host::5901 :1?timeout=2&layout=de vnc://ann@[::1]:5901 wss://é.test/a?token=b&key_delay=0 unix:/run/a"
    seeds += f" local?monitor=2 a@b:1?ca=c&encoding=raw&typing=keys&fingerprint=sha256:{'ab' * 32}"
    seeds += " rdp://A%5Cb@c:1?size=800x600&domain=a&gateway=[::1]:2&os=windows"
    return Parser(read, seeds.encode().split(), _words("core/address.py"))


def keys() -> Parser:
    def read(data: bytes) -> None:
        names = _text(data).split("\0")
        chord = parse_chord(names if names[1:] else names[0])
        assert parse_chord(chord) == chord and all(0 < keysym(key) < 1 << 32 for key in chord)

    seeds = [b"Control+A", b"ctrl++", b"ctrl-alt-Del", b"Page_Down", b"shift\0KP_1", "alt+É".encode(), b"\n"]
    return Parser(read, seeds, _words("core/keys.py"))


def replies() -> Parser:
    """The JSON dialect: each input is read as a reply's text, and as a tool call's arguments."""

    def read(data: bytes) -> None:
        text = data.decode(errors="replace")
        for said, calls in ((text, ()), ("", [{"name": "computer", "arguments": text}])):
            with contextlib.suppress(ActionError):
                proposal = read_reply(said, calls, Framing(grid=999 if len(data) % 2 else None).view(SCREEN.size))
                assert proposal.actions or proposal.finish
                for proposed in proposal.actions:
                    proposed.action.check_within(SCREEN.size)

    click = {"type": "click", "x": 10, "y": 20, "button": "left", "reasoning": "why"}
    seeds = _json(
        [click, {"type": "type", "text": 'a"b', "press_enter": True}, {"type": "done", "answer": "a", "success": True}],
        {"thought": "a", "actions": [{"type": "drag", "x": 1, "y": 2, "to_x": 3, "to_y": 4}, {"wait": {"seconds": 1}}]},
        {"name": "computer", "arguments": {"action": "left_click", "coordinate": [10, 20]}},
        [{"type": "scroll", "direction": "up", "clicks": 2}, {"type": "hotkey", "keys": ["ctrl", "s"]}],
        [{"type": "zoom", "region": [1, 2, 30, 40]}, {"type": "zoom", "x": 1, "y": 2, "width": 3, "height": 4}],
    )
    seeds += [b"<think>No.</think> So:\n```json\n" + json.dumps(click).encode() + b"\n```"]
    return Parser(read, seeds, [*_words("models/json_dialect/[re]*.py"), "<think>", "</think>", "```python\n"])


def providers() -> Parser:
    """A provider's whole answer, through its SDK, and then sent back as history. The first line says whose it is."""
    loop, frame, answer = asyncio.new_event_loop(), Frame(SCREEN.pixels[:50, :100]), httpx2.Response(200)
    names = ("anthropic", "openai", "gemini", "groq")

    def client(_endpoint: object) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=httpx2.MockTransport(lambda _: answer))

    async def ask(name: str, status: int, body: bytes) -> None:
        nonlocal answer
        model, results = models[name], ()
        await model.start(print)
        model._dialect._conversation = None
        for _ in range(2):
            answer = httpx2.Response(status, content=body, headers={"content-type": "application/json"})
            with contextlib.suppress(BadReply):
                proposal = await model._dialect.propose(Observation("a", frame, results, results, seconds_left=0))
                results = [Step(**dict(each), outcome="done", approved=True) for each in proposal.actions]
                for step in results:
                    step.action.check_within(frame.size)

    def read(data: bytes) -> None:
        head, _, body = data.partition(b"\n")
        name = next((name for name in names if name.encode() in head), "groq")
        with patch.object(wire, "open_client", client), patch.object(failures, "LONGEST_PAUSE", -1):
            loop.run_until_complete(ask(name, 400 if b"400" in head else 200, body))

    def bodies(name: str, given: dict) -> dict[str, object]:
        usage = {"input_tokens": 9, "output_tokens": 1}
        block = {"type": "tool_use", "id": "a", "name": name, "input": given}
        call = {"type": "computer_call", "call_id": "a", "actions": [{"type": name, **given}]}
        call["pending_safety_checks"] = [{"id": "a", "code": "b", "message": "c"}]
        flagged = given | {"safety_decision": {"decision": "require_confirmation", "explanation": "a"}}
        parts = [{"text": "a", "thoughtSignature": "YQ=="}, {"functionCall": {"name": name, "args": flagged}}]
        message = {"type": "message", "content": [{"type": "output_text", "text": "DONE: a"}]}
        return {
            "anthropic": {"content": [{"type": "text", "text": "a"}, block], "stop_reason": "tool_use", "usage": usage},
            "openai": {"output": [message, call], "status": "completed", "usage": usage},
            "gemini": {
                "candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}],
                "usageMetadata": {"promptTokenCount": 9},
            },
        }

    models = {
        name: open_model(ModelSettings(name, base_url="http://127.0.0.1:9", api_key="k"), print) for name in names
    }
    answers = [(who, bodies(name, given)[who]) for who, calls in GOOD.items() for name, given, _ in calls]
    message = {"content": "a", "tool_calls": [{"function": {"name": "click", "arguments": '{"x": 1, "y": 2}'}}]}
    answers += [("groq", {"choices": [{"message": message}], "usage": {"prompt_tokens": 9}})] * 10
    return Parser(
        read,
        [b"\n".join(_json([who], body)) for who, body in answers],
        _words("models/native/*.py", "models/chat.py") + ["400"] * 9,
    )


def routines() -> Parser:
    """Checked as a file is, then bound, listed and filled in as a play does."""
    folder = ROOT / "tests/formats/routine_v1"
    images = {f"order.images/{path.name}": path.read_bytes() for path in folder.glob("*/*.png")}

    def read(data: bytes) -> None:
        routine = parse_routine(data, "a routine", lambda name, _most: images.get(name, b""))
        assert all(isinstance(name, str) for name in (*routine.secrets, *routine.reads))
        routine.outline({})
        values = dict.fromkeys(routine.reads, "1") | routine.bind(dict.fromkeys(routine.params, "1"))
        routine.outline(values)

    files = [
        folder / "order.yaml",
        *(ROOT / "examples/routines").glob("*.*"),
        *(ROOT / "examples/applications").glob("*.yaml"),
    ]
    seeds = [path.read_bytes() for path in files] + [b"- &a {command: ping}\n- <<: *a\n  note: |\n    a\n"]
    seeds += _json(*(yaml.safe_load(path.read_text()) for path in files))
    seeds += _json(
        [{"command": "drag", "target": "{{a}}", "to": {"text": "b", "nth": 1}, "via": [[1, 2]], "hold": "ctrl"}],
        [{"command": "hotkey", "keys": ["ctrl", "{{a}}"]}, {"command": "s", "path": "{{a}}/{{b}}.png"}],
        [{"command": "read", "label": "a", "scroll": {"amount": 1}}, {"command": "type", "text": "{{a}}{{secret:X}}"}],
        [{"command": "wait", "text": "a *", "timeout": 1}, {"command": "clipboard", "text": "{{a}}"}],
    )
    marks = [
        "&a ",
        "*a",
        "<<: ",
        "!!str ",
        "!<a> ",
        "---\n",
        "%TAG ! a\n---\n",
        "? ",
        "- ",
        ": ",
        "{{",
        "}}",
        "\\U",
        "\\x",
    ]
    return Parser(read, seeds, _words("routines/reader.py", "routines/routine.py", "control/commands.py") + marks * 5)


def journals() -> Parser:
    """Read, told as a timeline, written up as reports and logs, and taken up as `deskhand resume` does."""
    scratch = tempfile.TemporaryDirectory()

    def read(data: bytes) -> None:
        folder = Path(scratch.name)
        (folder / JOURNAL).write_bytes(data)
        events = read_journal(folder)
        assert all(isinstance(line, str) for event in events for line in describe(event))
        write_reports(timeline := Timeline.of(folder, events))
        json.dumps(json.loads((folder / "metadata.json").read_bytes()), allow_nan=False)
        guard = Guard(Policy())
        for step in timeline.history:
            guard.sent(step.action)
        with contextlib.suppress(UsageError):
            load_settings(_own_settings(timeline, set()) | {"env": {"DESKHAND_HOME": scratch.name}})

    lines = (ROOT / "tests/formats/journal-1.jsonl").read_bytes().splitlines(keepends=True)
    seeds = [b"".join([lines[0], *lines[start : start + 4]]) for start in range(1, len(lines), 3)]
    return Parser(read, [*seeds, b"".join(lines)], _words("core/events.py", "core/outcomes.py", "core/actions.py"))


def policies() -> Parser:
    """Each input is read as a policy file, as typed text for a policy to judge, and as a credentials file."""
    scratch, example = tempfile.TemporaryDirectory(), ROOT / "examples/policy.yaml"
    policy = load_policy(example)

    def read(data: bytes) -> None:
        text = data.decode(errors="replace")[:20_000]
        (path := Path(scratch.name, "policy")).write_bytes(data)
        with contextlib.suppress(UsageError):
            Guard(load_policy(path)).judge(Proposed(action=Type(text="rm -rf build")), label="Delete")
        with contextlib.suppress(ValueError):
            netrc.parse(text)
        guard = Guard(policy)
        for part in (text[:10], text[10:], "\n"):
            guard.judge(Proposed(action=Type(text=part)), label=part)
            guard.sent(Type(text=part))

    seeds = [example.read_bytes(), *_json(yaml.safe_load(example.read_text()))]
    seeds += [b'machine a\nlogin b:1 # c\npassword "d\\"e"\n', b"DELETE FROM a WHERE b = 'c'; drop table d, e;"]
    seeds += [b"sudo sh -c 'find . -exec rm {} +' | xargs -n1 echo $(curl a) > /etc/b", b"cmd /c rd /s/q C:\\a"]
    return Parser(read, seeds, _words("safety/policy/*.py"))


PARSERS = {
    parser.__name__: parser
    for parser in (handshake, updates, addresses, keys, replies, providers, routines, journals, policies)
}

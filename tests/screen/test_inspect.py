"""`deskhand inspect`, as a command."""

import json
import struct
import zlib
from pathlib import Path

import pytest
import yaml
from PIL import Image

import deskhand as api
from deskhand.vision import detector, encode
from tests.support.cli import deskhand, deskhand_json

FORM = """<fieldset><legend>Order</legend><p>Customer: <input id=name value="Ann Lee"></p>
<p><label><input id=urgent type=checkbox checked> Urgent</label></p></fieldset>
<p>Invoice 1041 <button id=first>Pay</button></p><p>Invoice 1042 <button id=second>Pay</button></p>
<button id=undo disabled>Undo</button><p>Saved [bold]at last</p>"""


@pytest.fixture
def still(page):
    Path("shot.png").write_bytes(encode.png((shown := page(FORM)).shown))
    return shown


def test_json_and_a_marked_picture(still):
    status, seen = deskhand_json("inspect", "shot.png", "-o", "out/marked.png")
    assert (status, seen["width"], seen["height"]) == (0, 800, 500)
    states = [(c["kind"], c["name"], c["value"], c["checked"], c["enabled"], c["group"]) for c in seen["controls"]]
    assert states == [
        ("field", "Customer", "Ann Lee", None, True, "Order"),
        ("checkbox", "Urgent", None, True, True, "Order"),
        ("button", "Pay", None, None, True, None),
        ("button", "Pay", None, None, True, None),
        ("button", "Undo", None, None, False, None),
    ]
    assert seen["controls"][1]["target"] == {"text": "Urgent", "kind": "checkbox"}
    assert seen["text"][-1]["text"] == "Saved [bold]at last"
    assert (encode.load(Path("out/marked.png")).pixels != still.shown.pixels).any()


def test_each_target_in_the_list_can_be_pasted_into_a_routine(still):
    listed = deskhand("inspect", "shot.png").stdout
    targets = [yaml.safe_load(line[line.index("{") :]) for line in listed.splitlines() if "{" in line]
    assert "Saved [bold]at last" in listed and len(targets) == 5
    Path("r.json").write_text(json.dumps([{"command": "click", "target": each, "timeout": 0} for each in targets[:4]]))
    assert api.play("r.json", desktop=still).success
    assert still.clicked == ["name", "urgent", "first", "second"]


def test_a_live_desktop_gets_no_input(form):
    before = form.state.events
    status, seen = deskhand_json("inspect", *form.flags)
    assert status == 0 and {("field", "Name"), ("button", "Save")} <= {(c["kind"], c["name"]) for c in seen["controls"]}
    assert form.state.events == before


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGBA", "png"), ("P", "gif"), ("L", "bmp"), ("RGB", "jpg"), ("RGB", "webp")]
)
def test_pictures_as_people_save_them(still, mode, suffix):
    Image.open("shot.png").convert(mode, palette=Image.ADAPTIVE).save(path := Path(f"my shot.{suffix}"), quality=90)
    assert "Customer" in [each["name"] for each in deskhand_json("inspect", path)[1]["controls"]]


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"steps: []", "is not an image"),
        (b"", "is not an image"),
        (huge_png(), "past the limit"),
        (None, "No such file"),
    ],
    ids=["text", "empty", "huge", "missing"],
)
def test_a_file_that_is_no_screenshot(data, said):
    if data is not None:
        Path("bad.png").write_bytes(data)
    done = deskhand("inspect", "bad.png")
    assert done.returncode == 2 and said in done.stderr and "bad.png" in done.stderr


def test_a_picture_that_is_cut_short_or_would_be_overwritten(still):
    whole = Path("shot.png").read_bytes()
    Path("half.png").write_bytes(whole[: len(whole) // 2])
    assert "Cannot read the image" in deskhand("inspect", "half.png").stderr
    assert "overwrite" in deskhand("inspect", "shot.png", "-o", "shot.png").stderr
    assert Path("shot.png").read_bytes() == whole


def test_a_recogniser_that_is_missing_or_is_none(still):
    assert "no recogniser at" in deskhand("inspect", "shot.png", "--recogniser", "thai.onnx").stderr
    Path("r.yaml").write_text("- {command: expect, text: ไทย}")
    with pytest.raises(api.UsageError, match="not a PaddleOCR recogniser"):
        api.play("r.yaml", desktop=still, recogniser=detector.WEIGHTS)

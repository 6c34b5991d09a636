"""The reading of a frame, on drawn frames and on a real GTK window."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from deskhand.control.labels import label_at
from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.sandbox import Sandbox
from deskhand.models.listing import elements
from deskhand.screen.queries import Query, resolve
from deskhand.screen.reader import ScreenReader
from deskhand.screen.relations import reconciled
from deskhand.screen.report import as_json
from deskhand.vision import detector, encode, ocr, onnx, yolo
from tests.support.stills import find_text, read

SANS, MONO = (ImageFont.truetype(name, 14) for name in ("DejaVuSans.ttf", "DejaVuSansMono.ttf"))


def drawn(*texts, size=(800, 400), paper="#f6f5f4", ink="black", boxes=()):
    image = Image.new("RGB", size, paper)
    pen = ImageDraw.Draw(image)
    for corners, fill in boxes:
        pen.rectangle(corners, fill, "#888888")
    for x, y, text, *font in texts:
        pen.text((x, y), text, ink, font[0] if font else SANS)
    return Frame(np.asarray(image))


@pytest.mark.parametrize(("paper", "ink"), [("#f6f5f4", "black"), ("#303030", "white")])
def test_a_menu_bar_is_split_and_a_sentence_is_not(paper, ink):
    frame = drawn(
        *((10, 8, "File"), (52, 8, "Edit"), (96, 8, "Search")),
        (10, 100, "Open the settings page"),
        (10, 200, "bash: nosuch: command not found", MONO),
        paper=paper,
        ink=ink,
    )
    texts = read(frame).texts
    assert [text.text for text in texts] == [
        "File", "Edit", "Search", "Open the settings page", "bash: nosuch: command not found",
    ]  # fmt: skip
    assert texts[1].rect.contains(Point(64, 16)) and texts[1].rect.width < 34


@pytest.mark.parametrize("word", ["hello", "happy", "cool", "Order 4511"])
@pytest.mark.parametrize(("font", "caret"), [(SANS, 0), (SANS, 1), (MONO, 1), (MONO, 8)])
def test_a_caret_is_not_read_as_a_last_letter_nor_a_last_letter_as_a_caret(word, font, caret):
    frame = drawn((30, 30, word, font), size=(300, 80), paper="white")
    pixels, left = frame.pixels.copy(), 31 + round(font.getlength(word))
    pixels[29:48, left : left + caret] = 0
    assert [text.text for text in read(Frame(pixels)).texts] == [word]


def test_the_signs_on_a_keypad_are_told_from_its_digits():
    keys = list("1/7-4+=")
    places = [(20 + 70 * n, key) for n, key in enumerate(keys)]
    texts = [(x + 30 - SANS.getlength(key) // 2, 28, key) for x, key in places]
    frame = drawn(*texts, boxes=[((x, 20, x + 60, 54), "#e4e4e4") for x, _ in places])
    assert [(each.kind, each.name) for each in read(frame).controls] == [("button", key) for key in keys]


def test_buttons_that_fit_their_words_closely_are_buttons():
    image = Image.new("RGB", (300, 100), "white")
    pen = ImageDraw.Draw(image)
    for x, word in ((30, "Send"), (85, "Clear")):
        pen.rounded_rectangle((x, 40, x + 49, 60), 3, "#efefef", "#767676")
        pen.text((x + 7, 42), word, "black", SANS)
    found = read(Frame(np.asarray(image))).controls
    assert [(each.kind, each.name) for each in found] == [("button", "Send"), ("button", "Clear")]


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (800, 400)])
def test_nothing_is_read_where_nothing_is_written(size):
    snapshot = read(drawn(size=size))
    assert snapshot.texts == snapshot.controls == snapshot.windows == snapshot.tables == []


def test_text_is_found_as_whole_words_with_whole_labels_first():
    frame = drawn((10, 10, "Please save your work"), (10, 60, "Unsaved"), (10, 110, "Save"), (10, 160, "Item 12"))
    whole, inside = find_text(frame, "save")
    assert whole.rect.y > 100 and inside.text == "save" and 50 < inside.rect.x < 70
    assert find_text(frame, "Item 1") == find_text(frame, " ") == find_text(frame, ".*") == []


def test_a_caption_and_its_value_are_found_together():
    (found,) = find_text(drawn((10, 10, "Total:"), (120, 10, "81.40")), "total: 81.40")
    assert found.rect.width > 140


def test_threads_can_read_at_once():
    frames = [drawn((10, 10, f"Order {number}"), size=(200, 40)) for number in range(4510, 4518)]
    with ThreadPoolExecutor(4) as pool:
        assert [texts[0].text[-4:] for texts in pool.map(lambda frame: read(frame).texts, frames)] == [
            str(n) for n in range(4510, 4518)
        ]


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setattr(onnx, "MODULES", ("not_installed",))
    assert not onnx.available()
    with pytest.raises(UsageError, match=r"`ocr` extra.*pip install.*onnxruntime"):
        onnx._load.__wrapped__(detector.WEIGHTS, 0)


async def test_the_controls_of_a_real_form_are_named():
    async with Sandbox((640, 480), launcher=False) as box:
        box.launch(["zenity", "--forms", "--add-entry=City", "--add-combo=Team", "--combo-values=Sales|Legal"])
        desktop = await open_desktop(box.address, password=box.password, env={})
        await desktop.move(Point(0, 0))
        wanted = {("field", "City"), ("list", "Team"), ("button", "Cancel"), ("button", "OK")}
        async with asyncio.timeout(90):
            while not wanted <= {(each.kind, each.name) for each in read(await desktop.frame()).controls}:
                await asyncio.sleep(0.3)
        await desktop.close()


@pytest.mark.parametrize(
    ("paper", "ink", "fill"),
    [("#f6f5f4", "black", "white"), ("#fafafa", "black", "#e6e6e6"), ("#353535", "white", "#202020")],
)
def test_fields_are_found_in_light_flat_and_dark_themes(paper, ink, fill):
    boxes = [((100, 20, 300, 50), fill), ((100, 70, 300, 100), fill)]
    frame = drawn((30, 27, "Name"), (30, 77, "City"), (108, 77, "Paris"), paper=paper, ink=ink, boxes=boxes)
    assert [(e.name, e.value) for e in read(frame).controls if e.kind == "field"] == [
        ("Name", ""),
        ("City", "Paris"),
    ]


def test_a_label_on_two_lines_is_one_button():
    frame = drawn((110, 104, "Export"), (110, 120, "report"), paper="white", boxes=[((100, 100, 166, 142), "#e8e8e8")])
    assert [(each.kind, each.name) for each in read(frame).controls] == [("button", "Export report")]


def test_only_what_changed_is_read_again(monkeypatch):
    lines = [(10, 10 + 30 * row, f"Line number {row} of the page") for row in range(30)]
    reader, spelled, cells = ScreenReader(), [], []
    assert len(reader.read(drawn(*lines, size=(1600, 1000))).texts) == 30
    lines[4] = (10, 130, "Line number 7717 of the page")
    del lines[6]
    spell, features = ocr.spell, detector.maps.features
    monkeypatch.setattr(ocr, "spell", lambda shades, *more: spelled.append(shades.shape) or spell(shades, *more))
    monkeypatch.setattr(detector.maps, "features", lambda pixels: cells.append(pixels[..., 0].size) or features(pixels))
    assert [text.text for text in reader.read(drawn(*lines, size=(1600, 1000))).texts] == [text for _, _, text in lines]
    assert len(set(spelled)) == 1 and sum(cells) < 1600 * 1000 / 4
    cells.clear()
    assert len(reader.read(drawn(*lines, size=(1600, 1000))).texts) == 29 and not cells
    assert reader.read(drawn(size=(300, 200))).texts == []


def test_a_question_reads_only_the_lines_that_it_needs(monkeypatch):
    frame, asked, recognise = drawn(*((10, 10 + 40 * row, f"Entry {row}") for row in range(9))), [], ocr.Recogniser.read
    monkeypatch.setattr(
        ocr.Recogniser, "read", lambda self, frame, line: asked.append(line) or recognise(self, frame, line)
    )
    assert label_at(read(frame), Point(30, 138)) == "Entry 3"
    assert len(asked) == 1


def test_what_is_remembered_never_changes_an_answer():
    still = encode.load(sorted(Path(__file__).with_name("stills").glob("*.png"))[0]).pixels
    pixels, reader, rng = np.tile(still, (8, 8, 1))[:810, :1300].copy(), ScreenReader(), np.random.default_rng(7)
    # The first changes are of one pixel, at the rims of the network's squares.
    places = [(639, 383, 1), (640, 384, 1), (671, 415, 1), *rng.integers((0, 0, 5), (1300, 810, 90), (5, 3)).tolist()]
    for x, y, side in places:
        pixels = pixels.copy()
        pixels[y : y + side, x : x + side] ^= 0x80
        remembering, fresh = reader.read(Frame(pixels)), (new := ScreenReader()).read(Frame(pixels))
        assert np.array_equal(reader._detector._things, new._detector._things)
    assert as_json(remembering, targets=False) == as_json(fresh, targets=False)


def test_small_type_on_a_4k_screen_is_all_read():
    font = ImageFont.truetype("DejaVuSans.ttf", 11)
    lines = [
        (40 + 950 * (n % 4), 20 + 53 * (n // 4) + 9 * (n % 4), f"Order {4000 + 7 * n} is due", font)
        for n in range(0, 160, 3)
    ]
    assert {text.text for text in read(drawn(*lines, size=(3840, 2160))).texts} == {line[2] for line in lines}


@pytest.mark.parametrize("caret", [False, True])
@pytest.mark.parametrize(
    ("text", "hidden"), [("********", True), ("●●●●●●", True), ("snowcase", False), ("noon", False)]
)
def test_dots_and_stars_are_a_password_and_like_letters_are_not(text, hidden, caret):
    end = 105 + round(SANS.getlength(text))
    boxes = [((100, 20, 320, 48), "white"), *[((end, 26, end + 1, 43), "black")] * caret]
    [field] = read(drawn((30, 26, "Code"), (104, 26, text), boxes=boxes)).inputs
    assert (field.hidden, field.value) == (hidden, None if hidden else text)


def test_yolo_boxes_are_named_by_the_text_in_them(monkeypatch, tmp_path):
    """A stand-in with the shape of ultralytics' results: the real package needs torch."""
    boxes = SimpleNamespace(xyxy=np.array([[5.2, 4.9, 80, 34], [200, 5, 230, 35]]), cls=np.array([0.0, 1.0]))
    result = SimpleNamespace(boxes=boxes, names={0: "Button", 1: "trash"})
    monkeypatch.setitem(sys.modules, "ultralytics", SimpleNamespace(YOLO=lambda _: lambda *_, **__: [result]))
    monkeypatch.setattr(yolo, "require_extra", lambda *_: None)
    with pytest.raises(UsageError, match="no detection model"):
        ScreenReader(yolo=tmp_path / "ui.pt")
    (tmp_path / "ui.pt").touch()
    found = elements(ScreenReader(yolo=tmp_path / "ui.pt").read(drawn((15, 10, "Save"), (15, 100, "Ready"))))
    assert [(each.kind, each.label) for each in found] == [("button", "Save"), ("icon", "trash"), ("text", "Ready")]


def test_a_shaded_caption_is_no_field_and_a_doubtful_placeholder_names_one():
    frame, box = drawn((42, 20, "Urgent"), (30, 80, "Debit"), ink="#999"), detector.Box
    hint = {"text": 0.6, "placeholder": 0.4}
    texts = [box(Rect(42, 22, 48, 14), "text"), box(Rect(30, 82, 38, 12), "text", hint)]
    controls = [box(Rect(24, 22, 13, 13), "checkbox"), box(Rect(32, 17, 62, 23), "field")]
    controls.append(box(Rect(22, 72, 170, 32), "field", {"disabled": 0.5}))
    snapshot = ScreenReader().assemble(frame, reconciled(detector.Detections(texts, controls, []), frame))
    assert [each.kind for each in snapshot.controls] == ["checkbox", "field"]
    assert resolve(Query(label="Debit"), snapshot).rect == controls[2].rect

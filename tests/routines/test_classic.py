"""What a routine makes of the lists, menus and message boxes of older toolkits, drawn here as Tk draws them."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from deskhand.core.actions import Click
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.learning.learner import study
from deskhand.learning.recorded import RecordedInput
from deskhand.locators import expectations, locate
from deskhand.locators.actor import Input
from deskhand.routines.forms import Expect, Target
from deskhand.screen import matching, values
from deskhand.screen.reader import ScreenReader
from deskhand.vision.ocr import Text

FONT = ImageFont.truetype("DejaVuSans.ttf", 13)
GREY, BLUE = "#d9d9d9", "#4a6984"
ROWS = [("4411", "Printer jam"), ("4417", "Lost badge"), ("4471", "Ann Roth")]


class Window:
    def __init__(self):
        self.image = Image.new("RGB", (420, 260), GREY)
        self.pen = ImageDraw.Draw(self.image)

    def text(self, x, y, text, colour="black"):
        self.pen.text((x, y), text, colour, FONT)
        return self

    def box(self, x, y, width, height, fill="white"):
        self.pen.rectangle((x, y, x + width, y + height), fill, "#828282")
        return self

    def button(self, x, y, text):
        return self.box(x, y, 80, 26, GREY).text(x + 40 - self.pen.textlength(text, FONT) // 2, y + 5, text)

    def table(self, rows=ROWS, selected=None):
        self.box(20, 20, 300, 1 + 20 * len(rows))
        for n, (number, subject) in enumerate(rows):
            y, colour = 21 + 20 * n, "white" if n == selected else "black"
            self.pen.rectangle((21, y, 319, y + 19), BLUE if n == selected else "white")
            self.text(25, y + 2, number, colour).text(180, y + 2, subject, colour)
        return self.button(20, 210, "Archive")

    def dialog(self, message, answer):
        return self.box(150, 44, 250, 110, GREY).text(170, 62, message).button(230, 110, answer)

    @property
    def frame(self):
        return Frame(np.asarray(self.image))

    @property
    def scene(self):
        return ScreenReader().read(self.frame)

    @property
    def png(self):
        self.image.save(file := io.BytesIO(), "PNG")
        return file.getvalue()


@pytest.fixture(scope="module")
def archiving():
    """The steps learned from selecting a row, archiving it, and saying yes."""
    screens = [
        Window().table(),
        Window().table(selected=2),
        Window().table(selected=2).dialog("Archive the note of Ann Roth?", "Yes"),
        Window().table(ROWS[:2]),
    ]
    clicks = [Click(x=40, y=71), Click(x=60, y=223), Click(x=270, y=123)]
    takes = [RecordedInput(click, screens[n].png, screens[n + 1].png) for n, click in enumerate(clicks)]
    return study(takes, params={"ticket": "4471"}).steps


def test_selecting_a_row_is_no_detour(archiving):
    assert [step.target.text for step in archiving] == ["{{ticket}}", "Archive", "Yes"]


def test_the_other_cells_of_the_chosen_row_are_not_expected_again(archiving):
    assert archiving[1].expect.line == ("Archive the note of *?",)


def test_a_row_must_leave_and_what_the_dialog_covered_is_no_result(archiving):
    assert archiving[2].expect == Expect(gone=("{{ticket}}",))


def test_what_became_of_a_row_is_expected_in_full():
    before = Window().table().button(324, 58, "Refund")
    after = Window().table().button(324, 58, "Refund").text(150, 215, "Ticket 4471 refunded")
    [step] = study([RecordedInput(Click(x=364, y=71), before.png, after.png)], params={"ticket": "4471"}).steps
    assert step.expect.line == ("Ticket {{ticket}} refunded",)


def test_a_learned_number_does_not_name_a_longer_text(archiving):
    scene = Window().table([*ROWS[:2], ("4417 copy", "Lost key")]).scene
    target = archiving[0].target.filled({"ticket": "4417"})
    assert locate.by_reading(target, scene).point.y < 60
    with pytest.raises(locate.Miss):
        locate.by_reading(target, Window().table([ROWS[0], ("4417 copy", "Lost key")]).scene)


def test_the_row_next_to_the_selected_one_is_no_field():
    scene = Window().table(selected=1).scene
    assert locate.by_reading(Target(text="4411", kind="text"), scene).point.y < 40
    assert not [each for each in scene.controls if each.kind == "field"]


def test_a_message_box_after_the_last_step_is_drift_unless_it_is_expected():
    sent = Input(Window().dialog("Archive it?", "Yes").frame, last=True)
    after = Window().dialog("Kim has locked it.", "OK").frame
    with pytest.raises(locate.Miss, match="brought up a dialog"):
        expectations.judge(Expect(gone=("Archive it",)), after, ScreenReader(), sent)
    assert expectations.judge(Expect(text=("locked",), gone=("Archive it",)), after, ScreenReader(), sent)


def test_a_menu_is_read_apart_from_the_words_that_it_covers():
    window = Window().table().box(50, 16, 100, 90, GREY).text(55, 23, "Close").text(55, 43, "Close all")
    assert locate.by_reading(Target(text="Close"), window.scene).point.y < 40


def test_the_side_of_a_field_is_no_letter():
    read = Window().text(20, 23, "Amount").box(78, 20, 160, 21).text(81, 23, "35.00").scene.texts
    assert [text.text for text in read] == ["Amount", "35.00"]
    assert all(text.rect.height < 14 for text in read)


def test_a_list_whose_arrow_is_on_a_button_is_found_by_its_caption():
    window = Window().text(20, 23, "Site:").box(80, 20, 200, 20, GREY).text(84, 23, "Leeds").box(280, 20, 13, 20, GREY)
    window.pen.polygon([(283, 30), (289, 30), (286, 33)], "black")
    assert locate.by_reading(Target(label="Site"), window.scene).kind == "list"


def test_selected_text_is_a_part_of_its_field():
    window = Window().text(20, 23, "Article:").box(80, 20, 230, 21)
    window.pen.rectangle((81, 21, 186, 40), BLUE)
    window.text(83, 23, "Old brass hinge", "white")
    found = locate.by_reading(Target(label="Article"), window.scene)
    assert found.control.value == "Old brass hinge"


def test_a_caret_does_not_take_the_digit_that_it_touches():
    window = Window().box(80, 20, 160, 19).text(83, 22, "35.00")
    end = window.scene.texts[0].rect.right
    window.pen.rectangle((end, 22, end + 1, 38), "black")
    assert [field.value for field in window.scene.inputs] == ["35.00"]


@pytest.mark.parametrize(
    ("read", "typed", "same"),
    [
        ("Glass jar 25", "Glass jar 25", True),
        ("Class jar 25", "Glass jar 25", False),
        ("12,50", "12.50", False),
        ("Glass jar 26", "Glass jar 25", False),
        ("raj@example.co", "raj@example.com", False),
        ("1250", "12.50", False),
    ],
)
def test_a_field_may_not_lose_a_digit_a_point_or_an_ending(read, typed, same):
    assert matching.is_same(read, typed) is same


@pytest.mark.parametrize(("read", "other"), [("Amount 12.50", False), ("10012.50", True), ("1250", True)])
def test_a_number_typed_with_no_target_must_stand_by_itself(read, other):
    assert values.is_echoed([Text(read, Rect(0, 0, 90, 12))], "12.50") is not other

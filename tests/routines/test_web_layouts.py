"""What a routine makes of screens laid out as web applications are."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.learning.describe import Describer
from deskhand.learning.wording import Wording
from deskhand.locators import locate
from deskhand.routines.forms import Target
from deskhand.screen.reader import ScreenReader

FONT = ImageFont.truetype("DejaVuSans.ttf", 14)


@pytest.fixture(scope="module")
def page():
    image = Image.new("RGB", (800, 300), "white")
    pen = ImageDraw.Draw(image)
    places = {}

    def line(x, y, *pieces, underlined=()):
        for piece in pieces:
            width = round(pen.textlength(piece, FONT))
            pen.text((x, y), piece, "black", FONT)
            if piece in underlined:
                pen.line((x, y + 17, x + width, y + 17), "#999999")
            places[piece] = Rect(x, y, width, 18)
            x += width

    line(20, 10, "Orders | Shop admin")
    line(300, 50, "Hello, Ann. ", "Account", " / ", "Log out", underlined=("Account", "Log out"))
    line(20, 112, "Groups")
    line(140, 112, "+ Add")
    line(260, 124, "Name:")
    pen.rectangle((380, 115, 640, 149), "white", "#888888")
    line(388, 124, "ann")
    line(20, 220, "To read all of the terms and conditions, click ", "here")
    return ScreenReader().read(Frame(np.asarray(image))), places


@pytest.mark.parametrize(("wanted", "place"), [("Add", "+ Add"), ("+ Add", "+ Add"), ("Log out", "Log out")])
def test_a_label_is_found_beside_an_icon_or_in_a_row_of_links(page, wanted, place):
    scene, places = page
    assert places[place].contains(locate.by_reading(Target(text=wanted), scene).point)


@pytest.mark.parametrize("target", [Target(text="Orders"), Target(label="Add")], ids=str)
def test_a_part_of_a_title_is_no_target_and_farther_words_are_no_caption(page, target):
    with pytest.raises(locate.Miss):
        locate.by_reading(target, page[0])


@pytest.mark.parametrize("piece", ["Log out", "here"])
def test_a_learned_click_in_a_long_line_lands_where_it_did(page, piece):
    scene, places = page
    wording = Wording("", {"user": "Ann"})
    aim = Describer(scene, wording).point(places[piece].centre, [Rect(0, 40, 800, 40)])
    assert places[piece].contains(locate.by_reading(aim.target.filled(wording.values), scene).point)


def test_like_letters_are_not_a_masked_password(page):
    scene, _ = page
    assert not scene.control_at(Point(500, 130)).hidden

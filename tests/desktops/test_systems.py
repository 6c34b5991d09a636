"""The shortcuts that Deskhand chooses follow the system that the address states."""

import deskhand
from deskhand.core.actions import Press
from deskhand.core.geometry import Size
from deskhand.models.native.gemini_actions import translate
from deskhand.models.view import View
from tests.support.form import until
from vnc_use import VNCController

COMMAND = "Alt_L"
"""The keysym that a Mac's server takes for its Command key."""


def pressed(form):
    return [key for (key,) in form.events("KeyPress")]


def test_a_field_on_a_mac_is_selected_with_command_and_arrows(form):
    with deskhand.connect(f"{form.address}?os=macos&timeout=30", password=form.password) as desktop:
        desktop.click(*form.centre("Name"))
        desktop.type("old")
        form.order("mac_keys")
        desktop.field("Name").fill("new")
    assert form.state.name == "new" and COMMAND in pressed(form) and not {"Home", "End"} & set(pressed(form))


def test_select_all_on_a_mac_is_command_a(form):
    with VNCController().connect(f"{form.address}?os=macos&timeout=30", form.password) as controller:
        controller.type_text("x", clear_first=True)
    until(lambda: "x" in pressed(form))
    assert form.events("KeyRelease")[:2] == [["a"], [COMMAND]]


def test_a_models_go_back_on_a_mac():
    size = Size(800, 600)
    assert translate("go_back", {}, View(size, size, system="macos")) == [Press(keys="cmd+[")]

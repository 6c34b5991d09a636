"""The studio in Chromium, on a real application, which says what happened to it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from deskhand import load_routine
from tests.dashboard.support import Served, on_page, press, status_of
from tests.support.form import until

SECRET = "Tr0ub4dor&3"


@pytest.fixture
def served(form):
    Path("routines").mkdir()
    with Served("dashboard", *form.flags) as command:
        yield command


def connect(page):
    press(page, "Connect")
    expect(page.locator(".overlay .thing").first).to_be_attached()


def steps(page):
    return page.locator(".tree .what")


def ended(page, status):
    expect(page.locator(".playback .badges .badge")).to_have_text(status)


def test_a_job_is_recorded_without_its_secret_and_played_for_rows(page, form, served):
    page.goto(f"{served.link}#/studio")
    page.get_by_label("Name").fill("sign-in")
    press(page, "Create")
    connect(page)
    press(page, "Use")
    expect(page.locator("canvas.held")).to_be_focused()
    press(page, "Record")
    expect(page.locator("canvas.held")).to_be_focused()
    recorded = page.locator(".recorded li")
    for name, text, step in (("Name", "Ada", "type 'Ada' into"), ("Password", SECRET, "•••"), ("Save", "", "Save")):
        page.mouse.click(*on_page(page, form.centre(name)))
        page.keyboard.type(text)
        expect(recorded.last).to_contain_text(step)
    press(page, "Stop recording")
    expect(page.get_by_label('"Ada" in Name', exact=False).first).to_have_value("parameter")
    expect(page.get_by_label("Something hidden in Password").first).to_have_value("secret")
    press(page, "Add the steps")
    expect(steps(page)).to_have_count(3)
    press(page, "Save")
    expect(page.locator("header > .badge")).to_have_text("saved")
    routine = load_routine("routines/sign-in.yaml")
    assert (routine.params, routine.secrets) == ({"name": "Ada"}, ("PASSWORD",))
    assert served.http.get("/api/routines").json()["routines"][0]["params"] == {"name": "Ada"}

    form.order("say", "Ready")
    press(page, "Play rows…")
    page.get_by_role("dialog").get_by_label("Secret PASSWORD").fill(SECRET[::-1])
    rows = {"name": "people.csv", "mimeType": "text/csv", "buffer": b"name\n<b>Grace</b>\n"}
    page.get_by_label("Upload a row file").set_input_files(rows)
    page.get_by_role("dialog").get_by_role("button", name="Play").click()
    ended(page, "succeeded")
    expect(page.locator(".played li")).to_have_text([re.compile("succeeded.*<b>Grace</b>")])
    state = form.state
    assert (state.name, state.password, state.clicked) == ("<b>Grace</b>", SECRET[::-1], ["Save", "Save"])
    stored = [page.content().encode(), *(path.read_bytes() for path in Path().rglob("*") if path.is_file())]
    assert not any(word in each for each in stored for word in (b"Tr0ub4dor", b"rod4bu0rT"))


def test_steps_are_added_by_pointing_changed_by_keyboard_and_tried(page, form, served):
    (path := Path("routines/count.yaml")).write_text("# Mine\nsteps:\n  - {command: click, target: Count}  # once\n")
    page.goto(f"{served.link}#/studio/count.yaml")
    connect(page)
    page.mouse.move(*on_page(page, form.centre("Name")))
    expect(page.locator(".status")).to_contain_text('field "Name"')
    page.mouse.click(*on_page(page, form.centre("Name")))
    page.get_by_role("menuitem", name="Type into it").click()
    expect(page.get_by_label("text", exact=True)).to_be_focused()
    page.keyboard.type("Ada\n")
    expect(steps(page)).to_have_text(['click "Count"', "type 'Ada' into the field \"Name\""])
    page.set_viewport_size({"width": 1300, "height": 600})
    page.get_by_label("Then expect: text").scroll_into_view_if_needed()
    page.get_by_role("button", name="Try this step").dispatch_event("click")
    ended(page, "succeeded")
    expect(page.locator(".playback")).to_be_in_viewport(ratio=1)
    assert (form.state.name, form.state.clicked) == ("Ada", [])

    steps(page).first.click()
    page.get_by_label("Target: text").fill("Delete")
    mark = page.locator(".overlay .match")
    until(lambda: mark.count() and form.rect("Delete").x < int(mark.get_attribute("x")) < form.rect("Delete").right)
    page.get_by_label("Target: text").fill("Counter")
    expect(page.locator(".status")).to_contain_text("found no match")
    page.get_by_label("Target: text").fill("Count")
    steps(page).first.click()
    for key, count, first in (("Alt+ArrowDown", 2, "type"), ("Delete", 1, "type"), ("Control+z", 2, "type")):
        page.keyboard.press(key)
        expect(steps(page).first).to_contain_text(first)
        expect(steps(page)).to_have_count(count)
    steps(page).last.click()
    press(page, "Nest…")
    page.get_by_role("menuitem", name="If…").click()
    expect(page.get_by_label("When: text")).to_be_focused()
    page.keyboard.type("Ready\n")
    expect(page.locator(".tree .number")).to_have_text(["1", "2", "2.1"])
    press(page, "Play from here")
    until(lambda: form.state.clicked == ["Count"])
    ended(page, "succeeded")

    page.keyboard.press("Control+s")
    expect(page.locator("header > .badge")).to_have_text("saved")
    assert (
        path.read_text().startswith("# Mine\n") and "  - {command: click, target: Count}  # once\n" in path.read_text()
    )
    path.write_text(theirs := path.read_text() + "# Theirs\n")
    press(page, "Undo")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("changed elsewhere")
    served.process.terminate()
    served.process.wait(60)
    assert path.read_text() == theirs and "command: if" in Path(f"{path}.unsaved").read_text()


def test_a_halt_has_its_row_and_pointing_at_the_renamed_button_mends_the_file(page, form, served):
    (path := Path("routines/save.yaml")).write_text(
        "timeout: 0.3\nsteps:\n  - {command: type, target: Name, text: Ada}\n  # The last\n"
        "  - command: click\n    target: Store  # as it was\n    expect: Saved\n"
    )
    desktop = served.http.get("/api/choices").json()["desktops"][0]
    run = served.http.post("/api/routines/play", json={"file": "save.yaml", "desktop": desktop}).json()["id"]
    page.goto(f"{served.link}#/runs/{run}")
    expect(status_of(page)).to_have_text("drift")
    expect(page.locator(".summary .notice.bad")).to_contain_text('Step 2 (click "Store")')
    expect(page.locator(".row[aria-current] h3")).to_have_text('Step 2 halted: click "Store"')
    expect(page.locator(".transport output")).to_have_text("Step 2")

    press(page, "Mend")
    expect(page.locator(".mend")).to_contain_text('Looked for "Store"')
    expect(page.locator(".candidates")).to_contain_text('button "Save"')
    page.mouse.click(*on_page(page, form.centre("Save")))
    expect(page.locator("#toast")).to_contain_text("Mended, and saved")
    assert load_routine(path).steps[1].target.text == "Save" and form.state.clicked == []
    assert (
        "  # The last\n  - command: click\n" in path.read_text()
        and "# as it was\n    expect: Saved\n" in path.read_text()
    )
    connect(page)
    press(page, "Play from here")
    ended(page, "succeeded")
    assert form.state.clicked == ["Save"]


def test_a_person_may_use_the_desktop_while_asked_about_a_row_and_the_answer_hands_it_back(page, form, served):
    Path("routines/people.csv").write_text("name\nAda\n")
    Path("routines/save.yaml").write_text(
        "steps:\n  - {command: type, target: Name, text: '{{name}}'}\n"
        "  - {command: click, target: Count}\n  - {command: expect, text: Cleared, timeout: 0.3}\n"
    )
    page.goto(f"{served.link}#/studio/save.yaml")
    connect(page)
    for status in ("drift", "waiting"):
        press(page, "Play rows…")
        page.get_by_role("dialog").get_by_role("button", name="Play").click()
        ended(page, status)
    press(page, "Use")
    expect(page.locator("canvas.held")).to_be_focused()
    page.mouse.click(*on_page(page, form.centre("Delete")))
    press(page, "Run it again")
    ended(page, "drift")
    assert form.state.clicked == ["Count", "Delete", "Count"]

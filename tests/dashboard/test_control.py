"""A person's word counts: corrections, pauses and take-overs, in Chromium. One dashboard serves all these runs."""

import threading

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import Relay, Served, asked, colour_at, isolated_env, journal_of, on_page, press, status_of
from tests.support.chat_server import ChatServer, text_of
from tests.support.form import open_form, until
from tests.support.loopback import Http
from tests.support.scripted import DONE, model_flags, typed


class Bench:
    """A dashboard on the form, reached through a line that can be cut, with a model whose replies a test gives."""

    def start(self, page, *replies, approval="auto"):
        self.replies, self.heard = list(replies), []
        desktop = self.served.http.get("/api/choices").json()["desktops"][0]
        started = self.served.http.post("/api/runs", json={"task": "Work", "desktop": desktop, "approval": approval})
        self.run = started.json()["id"]
        page.goto(f"{self.served.link}#/runs/{self.run}")
        expect(page.locator("canvas")).to_be_visible()

    def reply(self, body):
        self.heard.append(text_of(body))
        reply = self.replies.pop(0) if self.replies else DONE
        return reply() if callable(reply) else reply


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    made, folder = Bench(), tmp_path_factory.mktemp("control")
    env = isolated_env(folder)
    with open_form() as made.form, ChatServer([made.reply]) as model:
        made.folder, made.line = folder, Relay(int(made.form.address.rpartition(":")[2]))
        desktop = ["--desktop", f"vnc://127.0.0.1:{made.line.port}?timeout=3", "--password", made.form.password]
        with Served("dashboard", *desktop, *model_flags(model), "--no-memory", cwd=folder, env=env) as made.served:
            yield made
        made.line.close()


@pytest.fixture
def bench(shared):
    yield shared
    shared.line.up = True
    shared.served.http.post(f"/api/runs/{shared.run}/stop")
    until(lambda: not shared.served.runs()["live"])


def correct(page, text):
    page.get_by_label("Correction").fill(text)
    page.keyboard.press("Enter")


def take_over(page):
    press(page, "Take over")
    expect(page.locator("canvas")).to_be_focused()


def test_corrections_hold_for_the_rest_of_the_run(page, bench):
    bench.start(page, *(bench.form.click(name) for name in ("Save", "Delete", "Count")), approval="always")
    asked(page, "click")
    correct(page, "   ")
    expect(page.locator("form.line .notice:visible")).to_have_text("The message is empty.")
    for text, following in (("Never press Save", "Delete"), ("Nor Delete", "Count")):
        correct(page, text)
        asked(page, f"click at {bench.form.centre(following)}")
    press(page, "Skip")
    expect(status_of(page)).to_have_text("succeeded")
    assert [("Never press Save" in call, "Nor Delete" in call) for call in bench.heard] == [
        (False, False), (True, False), (True, True), (True, True),
    ]  # fmt: skip


def test_a_double_click_does_not_undo_itself(page, bench):
    bench.start(page, *[bench.form.click("Save")] * 5, approval="always")
    asked(page, "click")
    for name, status in (("Pause", "paused"), ("Resume", "waiting"), ("Take over", "paused"), ("Hand back", "waiting")):
        control = page.get_by_role("button", name=name, exact=True)
        control.hover()
        expect(control).to_be_enabled()
        for count in (1, 2):  # the second lands on whatever has taken its place
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            expect(control).to_be_hidden()
        expect(status_of(page)).to_have_text(status)
    pauses = [event["paused"] for event in journal_of(bench.folder / "runs" / bench.run) if event["event"] == "paused"]
    assert pauses == [True, False, True, False]


def test_no_key_follows_one_that_cannot_be_typed_and_none_reaches_the_page(page, bench):
    form = bench.form
    bench.start(page, form.click("Save"), approval="always")
    take_over(page)
    page.mouse.click(*on_page(page, form.centre("Password")))
    page.keyboard.type("pa")
    page.locator("canvas").dispatch_event("keydown", {"key": "ß"})
    expect(page.locator(".blocked")).to_contain_text("What you typed before it has arrived")
    page.keyboard.type("wort\n")
    press(page, "Go on")
    page.keyboard.type("ss")
    until(lambda: form.state.password.endswith("ss"))
    assert form.state.password == "pass" and ["Return"] not in form.events("KeyPress")

    page.keyboard.press("Shift+Tab")
    expect(page.locator("section.held")).to_be_focused()
    page.locator("canvas").focus()
    bench.served.http.post(f"/api/runs/{bench.run}/resume")
    expect(page.get_by_role("dialog")).to_contain_text("You no longer have the desktop")
    page.keyboard.type("rest/of\tit\n ")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert (page.get_by_label("Search runs").input_value(), form.state.password) == ("", "pass")


def test_a_pause_is_not_claimed_while_text_is_being_typed_and_the_screen_stays_live(page, bench):
    form = bench.form
    bench.start(page, form.click("Name"), typed("x" * 100_000))
    until(lambda: "xx" in form.state.name)
    press(page, "Take over")
    expect(page.locator(".urgent")).to_contain_text("Pausing once the action in progress is over")
    for colour, seen in (("#00c800", (0, 200, 0)), ("#0000ff", (0, 0, 255))):
        form.order("configure", "blank", {"bg": colour})
        until(lambda seen=seen: colour_at(page, form.centre("blank")) == seen)
    expect(status_of(page)).to_have_text("running")
    press(page, "Stop")
    expect(status_of(page)).to_have_text("cancelled")


def test_a_model_error_waits_for_the_person_and_a_dead_desktop_is_noticed(page, bench):
    taken = threading.Event()
    bench.start(page, lambda: taken.wait(60) and Http(401, {"error": {"message": "The key is wrong"}}))
    until(lambda: bench.heard)
    take_over(page)
    taken.set()
    expect(page.locator(".rows")).to_contain_text("The run will end when it goes on")
    clicks = bench.form.state.clicked.count("Count")
    page.mouse.click(*on_page(page, bench.form.centre("Count")))
    until(lambda: bench.form.state.clicked.count("Count") > clicks)

    bench.line.cut()
    expect(page.locator(".urgent")).to_contain_text("The desktop is not answering")
    press(page, "Hand back")
    expect(status_of(page)).to_have_text("error")


def test_a_question_is_seen_whatever_its_length_the_window_or_the_view(page, bench):
    page.set_viewport_size({"width": 420, "height": 640})
    bench.start(page, typed("echo one line\n" * 300 + "sudo reboot\n"))
    for part in (page.locator(".ask .risk"), page.get_by_role("button", name="Approve")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator("#waiting")).to_be_hidden()

    page.get_by_role("link", name="Studio").click()
    expect(page).to_have_title("(1) Waiting for you · Deskhand")
    expect(page.locator("link[rel=icon]")).to_have_attribute("href", "/static/icon-waiting.svg")
    page.locator("#waiting").get_by_role("link", name="Work").click()
    asked(page, "type")

"""`deskhand dashboard`: the runs folder, other processes' runs, starting runs and routines, and the shared viewer."""

import re
import subprocess
from datetime import timedelta, timezone
from pathlib import Path

import pytest
from playwright.sync_api import expect

from deskhand.runs.reports import write_reports
from deskhand.runs.timeline import Timeline
from deskhand.vision.encode import decode
from tests.dashboard.support import Served, asked, press, status_of, write_run
from tests.support.chat_server import ChatServer
from tests.support.cli import deskhand_json, start_deskhand
from tests.support.form import until
from tests.support.scripted import model_flags


def shown_frame(page):
    """Frame n of a made-up run is grey n."""
    pixels = decode(page.locator(".stage .screen").screenshot()).pixels
    return int(pixels[len(pixels) // 2, pixels.shape[1] // 2, 0])


def step_through(page):
    """On a made-up run of three steps, by keyboard."""
    until(lambda: shown_frame(page) == 3)
    page.locator(".row[aria-current]").press("Home")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".row[aria-current]")).to_contain_text("Reason 2")
    expect(page.locator(".stage circle")).to_have_attribute("cx", "2")
    until(lambda: shown_frame(page) == 1)
    page.keyboard.press("ArrowRight")
    until(lambda: shown_frame(page) == 2)
    expect(page.locator(".stage circle")).to_have_count(0)


def test_the_report_is_one_file_with_the_viewer_and_reads_without_javascript(page, browser):
    folder = write_run("runs", "Three clicks", steps=3)
    write_reports(Timeline.read(folder))
    alone = (folder / "report.html").rename("alone.html").absolute().as_uri()
    page.goto(alone)
    step_through(page)

    with browser.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto(alone)
        expect(plain.locator(".row.step")).to_contain_text(["Reason 1", "Reason 2", "Reason 3"])
        assert plain.locator(".row img:visible").count() == 4 and plain.locator(".row circle:visible").count() == 3


def test_runs_are_listed_searched_and_viewed_whatever_state_they_are_in(page):
    with Served("dashboard") as served:
        page.goto(served.link)
        expect(page.locator("main")).to_contain_text("There have been no runs in this folder")
        for number in range(70):
            write_run("runs", f"Old task {number}", steps=0, minutes_ago=2000 + number)
        write_run("runs", "Three clicks", steps=3, minutes_ago=1)
        write_run("runs", "Killed on the way", steps=2, status=None, minutes_ago=2)
        damaged = write_run("runs", "Damaged") / "journal.jsonl"
        damaged.write_text(damaged.read_text().replace("\n", "\nnot json\n", 1))
        listed = page.locator("#history li")
        expect(page.locator("#history .count")).to_have_text("60 of 73 runs")
        expect(page.locator(".tiles")).to_contain_text("Runs 3 Succeeded 1", use_inner_text=True)
        press(page, "Show more")
        expect(listed).to_have_count(73)

        press(page, "Problems")
        expect(listed).to_contain_text(["Damaged", "interrupted"])
        expect(listed.first).to_contain_text("unreadable")
        listed.first.click()
        expect(page.locator("main")).to_contain_text("damaged at line 2")
        listed.last.click()
        expect(page.locator(".row.step").last).to_contain_text("it may or may not have happened")
        expect(page.locator(".summary")).to_contain_text("deskhand resume")

        press(page, "All")
        page.keyboard.press("/")
        page.keyboard.type("CLICKS three")
        expect(listed).to_have_count(1)
        expect(listed).to_contain_text("Three clicks")
        for key in ("ArrowDown", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("h1")).to_have_text("Three clicks")
        step_through(page)
        with page.expect_download() as report:
            page.get_by_role("link", name="Report").click()
        assert "Three clicks" in Path(report.value.path()).read_text()

        page.set_viewport_size({"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        for scheme, brightness in (("dark", range(60)), ("light", range(200, 256))):
            page.emulate_media(color_scheme=scheme)
            assert decode(page.screenshot()).pixels[200, 2, 0] in brightness


@pytest.mark.parametrize("ending", ["cancelled", "interrupted"])
def test_a_run_of_another_process_is_followed_answered_and_stopped(page, form, ending):
    with ChatServer([form.click("Count"), form.click("Save")]) as model, Served("dashboard") as served:
        page.goto(served.link)
        command = ["run", "Elsewhere", "--no-memory", *form.flags, *model_flags(model)]
        with start_deskhand(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as other:
            try:
                page.locator(".cards a", has_text="Wants to click").click()
                expect(page.locator("main")).to_contain_text("Another process drives this run")
                expect(page.get_by_role("button", name="Take over")).to_be_hidden()
                press(page, "Approve")
                asked(page, f"click at {form.centre('Save')}")
                press(page, "Stop") if ending == "cancelled" else other.kill()
                expect(status_of(page)).to_have_text(ending)
                expect(page.get_by_role("button", name="Approve")).to_be_hidden()
            finally:
                other.kill()
    assert form.state.clicked == ["Count"]


def test_a_task_is_started_saved_as_a_routine_and_played_with_another_value(page, form):
    replies = [form.click("Name"), {"type": "type", "text": "Ada"}, form.click("Save"), {"type": "done"}]
    with ChatServer(replies) as model, Served("dashboard", *form.flags, *model_flags(model)) as served:
        page.goto(served.link)
        page.get_by_label("Ask me").select_option("auto")
        page.get_by_role("link", name="Studio").click()
        page.get_by_role("link", name="Overview").click()
        expect(page.get_by_label("Ask me")).to_have_value("auto")
        page.get_by_label("What should be done?").fill("Enter Ada and save")
        press(page, "Start")
        expect(status_of(page)).to_have_text("succeeded")
        assert form.state.name == "Ada"

        press(page, "Save as routine")
        page.get_by_label("Parameters").fill("who=Ada")
        page.get_by_label("Name").fill("../outside")
        press(page, "Save")
        expect(page.locator("dialog")).to_contain_text("A routine's name is")
        page.get_by_label("Name").fill("enter-name")
        press(page, "Save")
        expect(page.locator("dialog")).to_contain_text("routines/enter-name.yaml")
        expect(page.locator("dialog .params")).to_have_text('who was "Ada"')
        again = served.http.post("/api/routines", json={"run": served.runs()["runs"][0]["id"], "name": "enter-name"})
        assert "already" in again.json()["error"]

        form.order("say", "Ready")
        page.get_by_role("link", name="Play it").click()
        page.get_by_label("who").fill("Grace")
        page.locator("#history a").click()
        page.get_by_role("link", name="Overview").click()
        page.reload()
        expect(page.get_by_label("who")).to_have_value("Grace")
        press(page, "Start")
        expect(page.locator("h1")).to_contain_text("enter-name.yaml")
        expect(status_of(page)).to_have_text("succeeded")
        page.get_by_label("Search runs").fill("grace")
        expect(page.locator("#history li")).to_have_text([re.compile("enter-name.*who: Grace")])

        page.evaluate("sessionStorage.clear(), addEventListener('pagehide', () => sessionStorage.clear())")
        page.reload()
        press(page, "Run again")
        expect(page.get_by_label("who")).to_have_value("Grace")
        page.locator("#history a").last.click()
        press(page, "Run again")
        expect(page.get_by_label("Ask me")).to_have_value("auto")
    assert form.state.name.endswith("Grace") and form.state.clicked == ["Save", "Save"] and len(model.requests) == 4


def test_damaged_runs_are_listed_by_name_and_long_titles_and_times_can_be_read(browser):
    title = "Enter the order " * 40 + "at last"
    whole = write_run("runs", title)
    for number, damage in enumerate((b"", b"\0" * 4096, b"not json\n")):
        folder = write_run("runs", f"Damaged {number}")
        write_reports(Timeline.read(folder))
        (folder / "journal.jsonl").write_bytes(damage)
    with Served("dashboard") as served, browser.new_context(timezone_id="Asia/Tokyo", locale="en-GB") as context:
        page = context.new_page()
        page.goto(f"{served.link}#/runs/{whole.name}")
        for number in range(3):
            expect(page.locator("#history li", has_text=f"Damaged {number}")).to_contain_text("unreadable")
        open_one = page.locator("#history a[aria-current]")
        expect(open_one).to_have_attribute("title", title)
        page.locator("h1").focus()
        assert page.locator("h1").evaluate("title => title.scrollHeight <= title.clientHeight")
        there = f"{Timeline.read(whole).started.time.astimezone(timezone(timedelta(hours=9))):%H:%M}"
        expect(page.locator(".facts time")).to_contain_text(there)
        expect(open_one.locator("time")).to_have_text(there)
    listed = deskhand_json("runs")[1]["runs"]
    assert sorted(run["task"] for run in listed if run["status"] == "unreadable") == [f"Damaged {n}" for n in range(3)]


def test_running_again_never_moves_to_another_desktop_unasked(page):
    run = write_run("runs", "Empty the queue")
    with Served("dashboard") as served:
        page.goto(f"{served.link}#/runs/{run.name}")
        press(page, "Run again")
        expect(page.get_by_role("option", name="sandbox")).to_be_attached()
        expect(page.locator("form.start select:invalid")).to_have_text(re.compile("^Choose one"))
        press(page, "Start")
        page.get_by_label("Desktop").select_option("sandbox")
        expect(page.locator("form.start:valid")).to_be_visible()
        assert served.runs()["total"] == 1


def test_closing_the_dashboard_stops_its_runs_and_an_open_page_asks_for_the_new_link(page, form):
    with ChatServer([form.click("Save")]) as model, Served("dashboard", *form.flags, *model_flags(model)) as first:
        run = first.http.post(
            "/api/runs", json={"task": "Save", "desktop": first.http.get("/api/choices").json()["desktops"][0]}
        )
        page.goto(f"{first.link}#/runs/{run.json()['id']}")
        asked(page, "click")
    expect(status_of(page)).to_have_text("cancelled")
    assert first.process.returncode == 0 and form.state.clicked == []
    with Served("dashboard", port=first.port):
        expect(page.locator("#offline")).to_contain_text("another token")

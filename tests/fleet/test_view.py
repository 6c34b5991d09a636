"""The dashboard's fleet view, in Chromium, on another machine than the worker's."""

import re

from playwright.sync_api import expect

from deskhand.fleet import tables
from tests.dashboard.support import Served, chromium
from tests.fleet.support import ENTER
from tests.support.chat_server import ChatServer
from tests.support.form import until
from tests.support.scripted import model_flags

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_person_follows_approves_and_cancels_in_the_browser(on_postgres, register):
    fleet, faults = on_postgres, []
    expect.set_options(timeout=60_000)
    replies = [{"type": "type", "text": "rm -rf ./x\n", "reasoning": MARKUP}, {"type": "done", "answer": MARKUP}]
    with ChatServer(replies) as model, Served("dashboard", env=fleet.env) as served, chromium() as browser:
        fleet.worker(*register.flags, *model_flags(model), "--name", "lab", machine="b")
        rows = fleet.play(ENTER, [f"{MARKUP} {number}" for number in range(60)], pool="nobody")
        task = fleet.ask(f"Tidy {MARKUP}", register.flags[1])
        page = browser.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog))
        page.goto(served.link)
        page.locator("#waiting .what").click()

        expect(page.locator(".ask")).to_contain_text(MARKUP)
        expect(page.locator(".questions img")).to_have_js_property("naturalWidth", 640)
        expect(page.locator(".workers h3")).to_have_text("lab")
        assert not register.saved
        page.get_by_role("button", name="Approve").click()
        expect(page.locator(".queue li").first).to_contain_text("succeeded")
        assert register.saved == ["rm -rf ./x"]

        expect(page.locator(".submits li", has_text=rows)).to_contain_text("0 of 60 finished: 60 queued")
        page.get_by_label("Search tasks").fill(f"ONERROR {rows}-60")
        expect(page.locator(".queue li")).to_have_text([re.compile(f"{rows}-60")])
        page.get_by_label("Search tasks").fill("")
        expect(page.locator(".queue li")).to_have_count(50)
        page.get_by_role("button", name="Older").click()
        expect(page.locator(".queue li")).to_have_count(11)
        page.get_by_role("link", name=f"{rows}-1", exact=True).click()
        page.get_by_role("button", name="Cancel all").click()
        assert fleet.statuses(rows) == ["cancelled"] * 60
        assert not faults and page.locator("img[src=x]").count() == 0

        assert served.http.post(f"/api/fleet/{task}/answer", json={"request": "0", "answer": "yes"}).status_code == 400
        assert served.http.get("/api/fleet?before=x").status_code == 400
        assert served.http.get("/api/fleet", headers={"Authorization": ""}).status_code == 401


def test_a_row_that_is_cancelled_after_its_save_is_unknown_and_leads_to_its_run(on_sqlite, register):
    fleet = on_sqlite
    expect.set_options(timeout=60_000)
    with Served("dashboard", env=fleet.env) as served, chromium() as browser:
        done = fleet.play(ENTER, ["Zoë"], desktop=register.flags[1])
        fleet.play(ENTER + "- {command: wait, seconds: 100}\n", ["Ada", "Bo"], desktop=register.flags[1])
        fleet.worker(*register.flags, "--frames", "changes")
        page = browser.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{served.link}#/fleet")
        until(lambda: len(register.saved) == 2)
        expect(page.get_by_role("button", name="Cancel all")).to_have_count(1)
        page.get_by_role("button", name="Cancel all").click()
        expect(page.locator(".queue .badge")).to_have_text(["cancelled", "unknown", "succeeded"])

        with fleet.database.writing() as connection:  # as --heal leaves it
            result = fleet.task(done)["result"] | {"repair": "repair.diff"}
            connection.execute(tables.tasks.update().filter_by(batch=done).values(result=result))
        page.get_by_role("button", name="Repaired").click()
        page.get_by_label("Search tasks").fill("zoë")
        expect(page.locator(".queue .badge")).to_have_text(["succeeded", "repaired"])
        page.get_by_label("Search tasks").fill("")
        page.get_by_role("button", name="Unknown").click()
        expect(page.locator(".queue .badge")).to_have_text(["unknown"])
        page.get_by_role("link", name="Open the run").click()
        expect(page.locator(".summary .badge[data-status]")).to_have_text("unknown")
        expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 640)

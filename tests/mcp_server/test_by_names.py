"""A client works by names and keeps what it did, judged by what a Qt application saved."""

import json

import pytest

from deskhand.desktops.sandbox import Sandbox
from tests.mcp_server.clients import NO, Person, serving
from tests.support.apps import open_app

FORM = """
window.menuBar().addMenu('File').addAction('Export', lambda: did('Export'))
window.menuBar().addMenu('Help')
name = field('Customer'); choice('Size', ['Small', 'Large']); box('Urgent')
def answer(): status.setText('Saved for ' + name.text())
"""
TABLE = """
table = W.QTableWidget(2, 2); table.setHorizontalHeaderLabels(['Customer', 'Sum']); form.addRow(table)
for n, text in enumerate(['Ann', '4.20', 'Bob', '-9.50']): table.setItem(n // 2, n % 2, W.QTableWidgetItem(text))
table.setFixedHeight(140)
"""


@pytest.fixture(scope="module")
def box():
    with Sandbox((800, 520), launcher=False) as sandbox:
        yield sandbox


async def test_a_form_is_filled_in_words_and_saved_as_a_tool(box, tmp_path):
    (folder := tmp_path / "routines").mkdir()
    (folder / "click.yaml").write_text("- {command: click, target: Cancel}")
    person = Person(NO)
    with open_app(box, "qt", FORM) as app:
        async with serving(box.address, password=box.password, server={"routines": folder}, person=person) as call:
            [read] = (await call.client.call_tool("read_screen", {})).content
            assert len(read.text) < 600 and all(each in read.text for each in ("Customer", "Small", "Urgent", "Save"))
            filled = await call("fill", target="Customer", text="Ann Lee", image=False)
            assert filled["success"] and "image" not in filled and "Ann Lee" in filled["screen"]
            assert (await call("select", target="Size", option="Large"))["image"].size == (800, 520)
            steps = [{"command": "check", "target": "Urgent"}, {"command": "click", "target": {"text": "Save"}}]
            assert (await call("batch", steps=steps, image=False))["success"]
            assert (await call("wait_for", text="Saved for Ann Lee", image=False))["success"]
            assert (await call("save_routine", name="click"))["is_error"]
            assert (await call("save_routine", name="../order"))["is_error"]
            saved = await call("save_routine", name="order", params={"customer": "Ann Lee"})
            tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
            assert "customer" in tools["order"].input_schema["properties"], saved
            assert "routine_click" in tools and "x" in tools["click"].input_schema["properties"]
            played = await call.outcome(await call("order", customer="Bob Roy"))
            assert (played["status"], played["outcome"]) == ("succeeded", None), played
            assert (await call.outcome(await call("order", customer="rm -fr ./x")))["status"] == "denied"
            assert (await call("menu", path="File > Export", image=False))["success"]
    order = {"Size": "Large", "Urgent": True}
    assert app.reported == [*(["Save", {"Customer": name} | order] for name in ("Ann Lee", "Bob Roy")), ["Export"]]


async def test_tables_and_the_clipboard_are_read_and_no_file_is_chosen(box, tmp_path):
    with open_app(box, "qt", TABLE) as app:
        async with serving(box.address, password=box.password) as call:
            rows = (await call("read_table"))["rows"]
            assert rows == [{"Customer": "Ann", "Sum": "4.20"}, {"Customer": "Bob", "Sum": "-9.50"}]
            await call("clipboard", text="{{not a name}}")
            assert (await call("clipboard"))["text"] == "{{not a name}}"
            for step in ({"command": "read_table", "path": "out.csv"}, {"command": "call", "routine": "../r.yaml"}):
                assert (await call("batch", steps=[step]))["is_error"]
            missed = await call("click", target="Sava it", timeout=0, image=False)
    assert missed["is_error"] and "found no match" in missed["error"] and ".png" not in json.dumps(missed)
    assert app.reported == [] and not list(tmp_path.rglob("*.csv"))

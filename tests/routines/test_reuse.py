"""`--reuse`: a scripted model does a task once, and a routine does it after that."""

import shutil
from pathlib import Path

import pytest

import deskhand
from deskhand.core.environment import environment
from deskhand.core.paths import user_folder
from tests.routines.demonstration import Script, on, write
from tests.support.apps import open_app
from tests.support.cli import deskhand_json

FORM = """
name = field('Customer'); field('PIN').setEchoMode(W.QLineEdit.Password)
def answer(): status.setText('Saved for ' + name.text()); name.clear(); inputs['PIN'].clear()
"""
SAMPLE = Path(__file__).parents[1] / "formats/kept_v1"


def run(app, name, moves=(), **options):
    options = {"model": Script(moves), "approval": "never", "secrets": ["PIN"], "reuse": True} | options
    return deskhand.run(f'Save an order for "{name}".', **app.options, **options)


@pytest.fixture(autouse=True)
def secret(isolated, monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "s3cr3t-x")


@pytest.fixture
def kept():
    """As the first version of the format holds it."""
    shutil.copytree(SAMPLE, user_folder("data", environment()) / "routines")


def test_the_second_run_needs_no_model(box):
    moves = [on("Customer", 200), write("Ann Lee\t{{secret:PIN}}"), on("Save")]
    with open_app(box, "qt", FORM) as app:
        first, second = run(app, "Ann Lee", moves), run(app, "Bob Roy")
    assert app.saved == [{"Customer": name, "PIN": "s3cr3t-x"} for name in ("Ann Lee", "Bob Roy")], first.reuse
    assert (first.reuse.way, first.reuse.kept, second.reuse.way) == ("model", True, "routine")
    assert (second.success, second.usage.model_calls, second.reuse.saved.model_calls) == (
        True,
        0,
        first.usage.model_calls,
    )


def test_the_model_takes_over_where_the_routine_halts_and_it_is_learned_afresh(box, kept):
    model = Script([on("Store")])
    with open_app(box, "qt", FORM + "save.setText('Store')") as app:
        mended, again = run(app, "Bob Roy", model=model), run(app, "Eve Fox")
    assert (mended.status, mended.reuse.way) == ("succeeded", "routine, then model"), mended.error
    assert "must not be repeated: type 'Bob Roy'" in model.told
    assert (again.reuse.way, [each["Customer"] for each in app.saved]) == ("routine", ["Bob Roy", "Eve Fox"])


def test_the_runs_approval_mode_and_check_hold_for_the_routine(box, kept):
    with open_app(box, "qt", FORM) as app:
        denied = run(app, "Bob Roy", approval="always", approver=lambda _request: False)
        assert (denied.status, denied.usage.model_calls, app.saved) == ("denied", 0, [])
        assert run(app, "Bob Roy", check=lambda: False).status == "failed"
    assert deskhand_json("routines", "list")[1]["routines"] == []


def test_kept_routines_are_listed_shown_and_forgotten(kept):
    [listed] = deskhand_json("routines", "list")[1]["routines"]
    assert (listed["task"], listed["params"]) == ('Save an order for "{{customer}}"', ["customer"])
    assert "{{secret:PIN}}" in deskhand_json("routines", "show", listed["id"][:4])[1]["text"]
    assert deskhand_json("routines", "forget", "nothing")[0] == 2
    assert deskhand_json("routines", "forget", listed["id"])[1]["forgotten"] == [listed["id"]]


@pytest.mark.parametrize(
    ("task", "typed", "why"),
    [
        ('Type "Ann" in. What does the form look like?', "Ann", "asks for an answer"),
        ("Enter the customer that the mail names.", "Ann", "which the task does not give"),
    ],
)
def test_a_run_that_a_routine_could_not_stand_in_for_is_not_kept(box, task, typed, why):
    with open_app(box, "qt", FORM) as app:
        result = deskhand.run(task, model=Script([on("Customer", 200), write(typed)]), reuse=True, **app.options)
    assert (result.success, result.reuse.kept) == (True, False) and why in result.reuse.note

"""A journal written by each released version of the format. Add samples; never change one."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deskhand.core.errors import UsageError
from deskhand.runs.catalog import find_run
from deskhand.runs.reports import write_reports
from deskhand.runs.timeline import Timeline

SAMPLE = Path(__file__).with_name("journal-1.jsonl")
LINES = SAMPLE.read_bytes().splitlines(keepends=True)


def read(data):
    Path("journal.jsonl").write_bytes(data)
    return Timeline.read(Path())


def test_version_1_opens_whole():
    shutil.copy(SAMPLE, "journal.jsonl")
    timeline = Timeline.read(Path())
    write_reports(timeline)
    assert (timeline.status, timeline.result.verified, timeline.steps, timeline.usage.model_calls) == (
        "succeeded",
        True,
        3,
        6,
    )
    assert [(step.action.type, step.outcome) for step in timeline.history] == [
        ("click", "done"), ("type", "done"), ("click", "skipped"), ("click", "done"),
    ]  # fmt: skip
    assert "type 'Ada'" in Path("action_history.txt").read_text()


def test_version_2_opens_with_its_steps_and_its_halt():
    timeline = read(SAMPLE.with_name("journal-2-halted.jsonl").read_bytes())
    write_reports(timeline)
    assert (timeline.status, str(timeline.halted.at), timeline.halted.values["customer"]) == (
        "drift",
        "Step 5",
        "Cy Young",
    )
    assert Path("action_history.txt").read_text().splitlines()[-1].startswith("Step 4: click")


def test_a_newer_version_is_refused_by_name():
    with pytest.raises(UsageError, match="newer Deskhand"):
        read(SAMPLE.read_bytes().replace(b'"version":1', b'"version":3', 1))


def test_cut_anywhere_it_opens_up_to_its_last_whole_line():
    whole = b"".join(LINES)
    for end in range(len(LINES[0]), len(whole), 37):
        assert read(whole[:end]).steps == whole[: whole.rfind(b"\n", 0, end)].count(b'"event":"intended"')


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (b"2026-12-25T10:51:43.858438Z", b"0001-01-01T00:00:00"),
        (b"2026-12-25T10:51:59.077541Z", b"9999-12-31T23:59:59-23:59"),
        (b'"cost_usd":null', b'"cost_usd":NaN'),
        (b'"cost_usd":null', b'"cost_usd":1e308'),
        (b'"not_stored":[]', b'"not_stored":1'),
    ],
)
def test_a_value_that_no_run_could_have_written_is_damage(good, bad):
    with pytest.raises(UsageError, match="damaged at line"):
        read(SAMPLE.read_bytes().replace(good, bad))


def test_a_name_too_long_for_a_folder_is_no_run():
    with pytest.raises(UsageError, match="There is no run"):
        find_run("a" * 300, Path())


def paths(value, path=()):
    yield path
    for key, each in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from paths(each, (*path, key))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["../x", "0001-01-01T00:00"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "x", "self"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_a_damaged_journal_opens_or_is_refused_clearly(data):
    events = [json.loads(line) for line in LINES]
    *way, last = data.draw(st.sampled_from(list(paths(events))[1:]))
    holder = events
    for key in way:
        holder = holder[key]
    holder[last] = data.draw(JUNK)
    try:
        write_reports(read("".join(f"{json.dumps(event)}\n" for event in events).encode()))
    except UsageError as error:
        assert "journal.jsonl" in str(error)
    else:
        assert json.loads(Path("metadata.json").read_text())["version"] == 1


def test_version_2_opens_whole():
    timeline = read(SAMPLE.with_name("journal-2.jsonl").read_bytes())
    write_reports(timeline)
    assert (timeline.status, timeline.result.values["invoices"][0]) == (
        "succeeded",
        {"Customer": "Ann", "Amount due": "120.00"},
    )
    assert str(timeline.history[-1].at) == "Step 2.1.1.2, round 3"

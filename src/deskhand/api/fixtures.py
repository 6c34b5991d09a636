"""A pytest plugin. Pytest loads it for every project that has Deskhand installed, so it imports nothing until used."""

import re
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

import deskhand

if TYPE_CHECKING:
    from deskhand.api.pytest_record import TestRecord

_RECORD: "pytest.StashKey[TestRecord]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--deskhand-reports", default="runs/pytest", help="Where tests that use Deskhand leave reports.")


def _folder(item: pytest.Item | pytest.Collector) -> Path:
    return Path(item.config.getoption("--deskhand-reports"), re.sub(r"[^\w.-]+", "_", item.nodeid)[-150:]).absolute()


@pytest.fixture
def deskhand_sandbox() -> Iterator["deskhand.Sandbox"]:
    """A private desktop for this test. `launch` starts an application on it."""
    with deskhand.Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def deskhand_desktop(
    deskhand_sandbox: "deskhand.Sandbox", request: pytest.FixtureRequest
) -> Iterator["deskhand.Driver"]:
    """The mouse, keyboard and screen of `deskhand_sandbox`. What the test does there is recorded, with a report."""
    from deskhand.api.pytest_record import TestRecord

    record = request.node.stash[_RECORD] = TestRecord(_folder(request.node), request.node.nodeid)
    with record.connect(deskhand_sandbox.address, deskhand_sandbox.password) as driver:
        yield driver


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Attach to a failure the screen that a locator saw, with its candidates marked, and the test's report."""
    report = yield
    if report.failed and call.excinfo and "deskhand.api.locators" in sys.modules:
        from deskhand.api.pytest_record import attachments

        for name, path in attachments(call.excinfo.value, _folder(item), item.stash.get(_RECORD, None)).items():
            report.sections.append((f"Deskhand {name}", str(path)))
            item.user_properties.append((f"deskhand_{name}", str(path)))
            report.user_properties.append((f"deskhand_{name}", str(path)))
    return report

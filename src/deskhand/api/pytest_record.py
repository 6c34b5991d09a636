"""What a test leaves behind: a journal and a report of its inputs and, if it fails, the screen with the candidates."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from deskhand.api.blocking import Driver, driving
from deskhand.api.driver import connected
from deskhand.api.locators import LocatorError
from deskhand.core.events import Finished, Started
from deskhand.core.outcomes import RunResult
from deskhand.runs.journal import Journal, new_run_folder
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.reports import REPORT, write_reports
from deskhand.runs.timeline import Timeline
from deskhand.vision import encode, marks


class TestRecord:
    """A test as a run, which the viewer and `deskhand runs` can show."""

    __test__ = False

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self._name = new_run_folder(folder), name
        self.failure: str | None = None

    @contextlib.contextmanager
    def connect(self, address: str, password: str | None) -> Iterator[Driver]:
        journal = Journal(self.folder, str)
        journal.append(Started(run_id=self.folder.name, kind="session", task=self._name, desktop=address, settings={}))
        recorder = RunRecorder(journal, Timeline.read(self.folder))
        try:
            with driving(connected({"desktop": address, "password": password}, recorder)) as driver:
                yield driver
        finally:
            result = RunResult(
                status="failed" if self.failure else "succeeded",
                error=self.failure,
                steps=recorder.steps,
                run_id=self.folder.name,
                run_dir=str(self.folder),
            )
            recorder.emit(Finished(result=result))
            write_reports(recorder.timeline)
            recorder.close()


def attachments(failure: BaseException, folder: Path, record: TestRecord | None) -> dict[str, Path]:
    """Write the screen on which a locator failed, and return the files to look at, by what they are."""
    files = {}
    error = failure if isinstance(failure, LocatorError) else failure.__cause__
    if isinstance(error, LocatorError) and error.frame:
        files["screen"] = path = (record.folder if record else folder) / "failure.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        outlines = [(place.grow(2), str(number), "red") for number, place in enumerate(error.places, 1)]
        path.write_bytes(encode.png(marks.outlined(error.frame, outlines)))
    if record:
        record.failure, files["report"] = f"{type(failure).__name__}: {failure}"[:2000], record.folder / REPORT
    return files

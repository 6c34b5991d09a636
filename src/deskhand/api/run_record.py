"""The first and last things that a run writes in its folder."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping
from pathlib import Path

from deskhand.api.job import Job
from deskhand.api.setup import Setup
from deskhand.core.errors import DeskhandError
from deskhand.core.events import Acted, Finished, Resumed, Started
from deskhand.core.outcomes import RunResult, Value
from deskhand.runs.catalog import take_stop
from deskhand.runs.journal import Journal
from deskhand.runs.logs import Logs
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.reports import write_reports
from deskhand.runs.timeline import Timeline
from deskhand.safety.secrets import Secrets
from deskhand.settings import Settings, for_journal


def open_record(folder: Path, job: Job, setup: Setup, *, resumed: bool) -> RunRecorder:
    """Begin a run's journal, or take up that of a run which was cut short."""
    settings, journal = setup.settings, Journal(folder, setup.secrets.redact)
    journal.listeners += [Logs(folder), *([settings["on_event"]] if settings["on_event"] else [])]
    try:
        if not resumed:
            started = Started(
                run_id=folder.name,
                kind=job.kind,
                task=job.task,
                provider=job.provider,
                model=job.model,
                desktop=setup.target.name,
                values=redacted(job.given, setup.secrets),
                settings=for_journal(settings),
            )
            journal.append(started)
        recorder = RunRecorder(journal, Timeline.read(folder), setup.tiles if settings["frames"] == "changes" else None)
        if resumed:
            take_stop(folder)  # one that came too late for the last attempt
            if cut_off := recorder.timeline.cut_off:
                recorder.emit(Acted(step=cut_off))
            recorder.emit(Resumed())
    except BaseException:
        journal.close()
        raise
    return recorder


async def close_record(recorder: RunRecorder, result: RunResult, job: Job, settings: Settings) -> RunResult:
    """Write the result and the reports, let the job learn from them, and return the result as it is stored."""
    timeline, finished = recorder.timeline, Finished(result=result)
    try:
        with contextlib.suppress(DeskhandError):  # on a full disk, the caller still gets the result
            recorder.emit(finished)
        if not timeline.result:
            timeline.add(finished)
        # Pictures would take more room than frames that are stored as changes, so then only a failure has them.
        await asyncio.to_thread(write_reports, timeline, pictures=settings["frames"] == "whole" or not result.success)
        if timeline.frame and not result.success and not timeline.halted:
            await recorder.make_whole(timeline.frame)
        await job.ended(timeline)
    except Exception as failure:  # the journal and the result matter more than the reports
        why = getattr(failure, "strerror", None) or failure
        logging.getLogger("deskhand").warning("Cannot write the reports in %s: %s.", recorder.folder, why)
    finally:
        recorder.close()
    return timeline.result or result


def redacted(values: Mapping[str, Value], secrets: Secrets) -> dict[str, Value]:
    """Return the values without secrets. A table has lost its secrets as it was read."""
    return {name: secrets.redact(value) if isinstance(value, str) else value for name, value in values.items()}

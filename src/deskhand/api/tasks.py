"""Giving a task to a model, and picking one up again after it was cut short."""

import asyncio
import logging
from pathlib import Path
from typing import Unpack, cast

from deskhand.agent.agent import Agent
from deskhand.agent.limits import Limits
from deskhand.api.run import Job, Run
from deskhand.api.setup import Setup
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.errors import UsageError
from deskhand.core.events import MAX_TASK
from deskhand.core.outcomes import RunResult
from deskhand.locators.waiting import uncover
from deskhand.models.base import Model, ModelSettings, Notify
from deskhand.models.open import open_model
from deskhand.runs.memory import recall, remember
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.story import LIVE, Story
from deskhand.safety.secrets import placeholder
from deskhand.settings import Options, Settings


def model_for(setup: Setup, notify: Notify) -> Model:
    settings = setup.settings
    model = settings.model
    if not isinstance(model, Model):
        shared = settings.model_dump(
            include={"provider", "base_url", "api_key", "coordinates", "detect", "seed", "recogniser"}
        )
        excluded = sorted(setup.policy.excluded)
        model = open_model(ModelSettings(**shared, model=model, excluded_actions=excluded, env=settings.env), notify)
    if settings.max_cost is not None and not model.priced:
        raise UsageError(f"The price of {model.name} is unknown, so --max-cost cannot be kept. Use --max-tokens.")
    return model


class TaskJob(Job):
    kind = "task"

    def __init__(self, task: str, setup: Setup) -> None:
        if not task.strip() or len(task) > MAX_TASK:
            raise UsageError(
                f"A task is 1 to {MAX_TASK:,} characters of plain words; this one has {len(task.strip()):,}."
            )
        self.task, self._setup = setup.secrets.redact(task), setup
        self._notices: list[str] = []
        self._model = model_for(setup, self._notices.append)
        self.provider, self.model = self._model.provider, self._model.name
        self._notes: list[str] = []
        self._recalled = ""

    def tell(self, message: str) -> None:
        self._notes.append(f"A correction from the person who gave you the task: {message}")

    async def prepare(self, recorder: RunRecorder) -> None:
        for notice in self._notices:
            recorder.note(notice)
        if self._setup.settings.memory:
            recalled = await asyncio.to_thread(recall, self.task, self._setup.settings.env, self._setup.target.name)
            self._recalled = self._setup.secrets.redact(recalled.briefing)  # an old note may spell out today's secret
            for notice in recalled.notices:
                recorder.note(notice)
        await self._model.start(recorder.note)
        await asyncio.to_thread(__import__, "deskhand.agent.graph")  # LangGraph takes about a second to load

    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> str:
        from deskhand.agent.graph import run_agent

        settings, history = self._setup.settings, recorder.story.history
        limits = Limits(settings.step_limit, settings.max_tokens, settings.max_cost)
        agent = Agent(
            self.task,
            self._model,
            controller,
            limits,
            deadline,
            notes=self._notes,
            briefing=self._briefing(),
            history=history,
            dry_run=settings.dry_run,
        )
        if self._model.reads_text and settings.approval != "always" and not settings.dry_run:
            await uncover(controller)
        if history:
            self._notes.append("The run was interrupted and has been resumed. Look before you repeat anything.")
        return await run_agent(agent)

    async def ended(self, story: Story) -> None:
        settings = self._setup.settings
        if settings.memory and (notice := await asyncio.to_thread(remember, story, settings.env)):
            logging.getLogger("deskhand").warning(notice)

    async def close(self) -> None:
        await self._model.close()

    def _briefing(self) -> str:
        names = ", ".join(map(placeholder, self._setup.secrets.names))
        secrets = f"To enter a secret, type its placeholder exactly, and the real value is typed in its place: {names}"
        return f"{secrets if names else ''}\n\n{self._recalled}".strip()


async def start(task: str, **options: Unpack[Options]) -> Run:
    """Begin a run and return at once, with a handle to follow or stop it."""
    setup = await asyncio.to_thread(lambda: Setup.of(Settings.load(options)))
    return Run(await asyncio.to_thread(TaskJob, task, setup), setup)


async def arun(task: str, **options: Unpack[Options]) -> RunResult:
    """Work a task to its end. A fault in the set-up raises `UsageError`; every other ending is a result."""
    return await (await start(task, **options)).finish()


async def restart(run_dir: str | Path, **options: Unpack[Options]) -> Run:
    """Like `start`, for a run that was cut short. `options` override the run's own settings."""
    story = Story.read(Path(run_dir))
    given = {name: value for name, value in options.items() if value is not None}
    merged = cast(Options, _own_settings(story, set(given)) | given)
    setup = await asyncio.to_thread(lambda: Setup.of(Settings.load(merged)))
    return Run(await asyncio.to_thread(TaskJob, story.started.task, setup), setup, resume=story.folder)


async def aresume(run_dir: str | Path, **options: Unpack[Options]) -> RunResult:
    """Continue after a crash, an interrupt or a limit. No input is sent again: the model looks first."""
    return await (await restart(run_dir, **options)).finish()


def _own_settings(story: Story, given: set[str]) -> dict[str, object]:
    started, status = story.started, story.status
    run = f"The run {started.run_id}"
    if status in LIVE:
        raise UsageError(f"{run} is still going in another process.")
    if status in ("succeeded", "dry_run"):
        raise UsageError(f"{run} ended as {status}, so there is nothing to resume.")
    if started.kind != "task":
        raise UsageError(f"{run} is a {started.kind}. Only a model's task can be resumed.")
    if started.desktop == "sandbox":
        raise UsageError(f"{run} used a sandbox, which ended with it. To keep one across runs, use `deskhand sandbox`.")
    stored = dict(started.settings)
    if missing := set(stored.pop("not_stored", ())) - given:
        raise UsageError(
            f"{run} had settings that a journal cannot hold. Give them again: {', '.join(sorted(missing))}."
        )
    return {"desktop": started.desktop, "provider": started.provider, "model": started.model} | stored

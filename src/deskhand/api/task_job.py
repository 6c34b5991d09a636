"""A model's task as the job of a run."""

import asyncio
import logging
from functools import partial

from deskhand.agent.agent import Agent
from deskhand.agent.limits import Limits
from deskhand.api.job import Job
from deskhand.api.model_steps import ModelSteps
from deskhand.api.setup import Setup
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.errors import UsageError
from deskhand.core.events import MAX_TASK
from deskhand.locators import tooltips
from deskhand.locators.waiting import uncover
from deskhand.models.base import Model, Notify
from deskhand.models.open import open_model
from deskhand.runs.memory import recall, remember
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.timeline import Timeline
from deskhand.safety.secrets import placeholder
from deskhand.settings import for_model

_RESUMED = "The run was interrupted and has been resumed. Look before you repeat anything."


def model_for(setup: Setup, notify: Notify) -> Model:
    settings = setup.settings
    model = settings["model"]
    if not isinstance(model, Model):
        model = open_model(for_model(settings, sorted(setup.policy.excluded)), notify)
    if settings["max_cost"] is not None and not model.priced:
        raise UsageError(f"The price of {model.name} is unknown, so --max-cost cannot be kept. Use --max-tokens.")
    return model


def require_task(task: str) -> None:
    if not task.strip() or len(task) > MAX_TASK:
        raise UsageError(f"A task is 1 to {MAX_TASK:,} characters of plain words; this one has {len(task.strip()):,}.")


class TaskJob(Job):
    kind = "task"

    def __init__(self, task: str, setup: Setup, begun: str = "") -> None:
        """`begun` is what the model is told of a routine that has done a part of the task."""
        require_task(task)
        self.task, self._setup, self._begun = setup.secrets.redact(task), setup, begun
        self._notices: list[str] = []
        self._model = model_for(setup, self._notices.append)
        self.provider, self.model = self._model.provider, self._model.name
        self._recalled = ""
        self._limits = Limits(setup.settings["step_limit"], setup.settings["max_tokens"], setup.settings["max_cost"])

    def require_model(self) -> None:
        pass

    async def prepare(self, recorder: RunRecorder) -> None:
        for notice in self._notices:
            recorder.note(notice)
        if self._setup.settings["memory"]:
            recalled = await asyncio.to_thread(recall, self.task, self._setup.settings["env"], self._setup.target.name)
            self._recalled = self._setup.secrets.redact(recalled.briefing)  # an old note may spell out today's secret
            for notice in recalled.notices:
                recorder.note(notice)
        await self._model.start(recorder.note)
        await asyncio.to_thread(__import__, "deskhand.agent.graph")  # LangGraph takes about a second to load

    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> str:
        from deskhand.agent.graph import run_agent

        settings, history = self._setup.settings, recorder.timeline.history
        agent = Agent(
            self.task,
            self._model,
            controller,
            self._limits,
            deadline,
            play_named=ModelSteps(controller).carry_out,
            notes=[_RESUMED] if history and not self._begun else [],
            briefing=self._briefing(),
            history=history,
            dry_run=settings["dry_run"],
            # Resting the pointer on an icon is input too, which nobody would have approved.
            read_tooltip=None if settings["approval"] == "always" else partial(tooltips.before_click, controller),
        )
        if self._model.reads_text and settings["approval"] != "always" and not settings["dry_run"]:
            await uncover(controller)
        return await run_agent(agent)

    async def ended(self, timeline: Timeline) -> None:
        settings = self._setup.settings
        if settings["memory"] and (notice := await asyncio.to_thread(remember, timeline, settings["env"])):
            logging.getLogger("deskhand").warning(notice)

    async def close(self) -> None:
        await self._model.close()

    def _briefing(self) -> str:
        names = ", ".join(map(placeholder, self._setup.secrets.names))
        secrets = f"To enter a secret, type its placeholder exactly, and the real value is typed in its place: {names}"
        return "\n\n".join(filter(None, [secrets if names else "", self._begun, self._recalled])).strip()

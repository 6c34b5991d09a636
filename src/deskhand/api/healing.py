"""The model behind `--heal`. Routines know nothing of models, so this is handed to them."""

import asyncio

from deskhand.agent.agent import Agent
from deskhand.agent.limits import Limits
from deskhand.api.model_steps import ModelSteps
from deskhand.api.setup import Setup
from deskhand.api.task_job import model_for
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.outcomes import Usage
from deskhand.runs.recorder import RunRecorder

MOST_ACTIONS = 6
"""For one step. A model that needs more is no longer repairing it."""


class ModelRepairer:
    def __init__(self, setup: Setup) -> None:
        """Raises `UsageError` now if there is no model to be had, and not half-way through the routine."""
        self._setup = setup
        model_for(setup, lambda _: None)

    async def repair(self, controller: Controller, deadline: Deadline, task: str, briefing: str) -> None:
        """Have a model do the step, under the policy and approvals of any task.

        Raises `Halt` if it does not succeed.
        """
        from deskhand.agent.graph import run_agent

        settings, recorder = self._setup.settings, controller.recorder
        spent = recorder.timeline.usage if isinstance(recorder, RunRecorder) else Usage()
        limits = Limits(
            MOST_ACTIONS,
            settings["max_tokens"] and max(1, settings["max_tokens"] - spent.tokens),
            settings["max_cost"] and max(1e-9, settings["max_cost"] - (spent.cost_usd or 0)),
        )
        model = await asyncio.to_thread(model_for, self._setup, recorder.note)
        try:
            await model.start(recorder.note)
            named = ModelSteps(controller).carry_out
            await run_agent(Agent(task, model, controller, limits, deadline, play_named=named, briefing=briefing))
        finally:
            await model.close()

"""`VncUseAgent`: a Deskhand run behind vnc-use's arguments and result."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import deskhand
from deskhand.core.events import Acted, Event, Waiting
from deskhand.core.threads import call_either
from deskhand.runs.reports import METADATA

Callback = Callable[[dict[str, Any], list[dict[str, Any]]], Awaitable[bool] | bool]


@dataclass(eq=False)
class VncUseAgent:
    vnc_server: str = "localhost::5901"
    vnc_password: str | None = field(default=None, repr=False)
    screen_size: tuple[int, int] = (1440, 900)
    """Not used: the server says how large its screen is."""
    excluded_actions: Sequence[str] | None = None
    step_limit: int = 40
    seconds_timeout: float = 300
    hitl_mode: bool = True
    hitl_callback: Callback | None = None
    api_key: str | None = field(default=None, repr=False)
    model_provider: str = "gemini"
    _: KW_ONLY
    model: str | None = None
    base_url: str | None = None

    def run(self, task: str) -> dict[str, Any]:
        """Work a task to its end. Blocks, inside a running event loop too. Every failure is a result, with `error`."""
        events: list[Event] = []

        async def approve(request: deskhand.ApprovalRequest) -> bool | None:
            if not self.hitl_callback:
                return None
            proposed = next(event.proposed for event in reversed(events) if isinstance(event, Waiting))
            arguments = proposed.action.model_dump(mode="json", exclude={"type"}, exclude_defaults=True)
            decision = {"action": "require_confirmation", "reason": request.risk}
            calls = [{"name": proposed.name or proposed.action.type, "args": arguments}]
            return await call_either(self.hitl_callback, decision, calls) is True

        try:
            result = deskhand.run(
                task,
                desktop=self.vnc_server,
                password=self.vnc_password,
                provider=self.model_provider,
                model=self.model,
                base_url=self.base_url,
                api_key=self.api_key,
                excluded_actions=self.excluded_actions,
                step_limit=self.step_limit,
                timeout=self.seconds_timeout,
                approval="auto" if self.hitl_mode else "never",
                approver=approve,
                on_event=events.append,
            ).to_dict()
            result["metadata"] = str(Path(result["run_dir"], METADATA))
        except deskhand.DeskhandError as error:
            result = {"success": False, "status": "error", "error": str(error), "steps": 0}
            result |= dict.fromkeys(("run_id", "run_dir", "metadata"))
        history = [f"{event.step.action}: {event.step.effect}" for event in events if isinstance(event, Acted)]
        state = {"task": task, "step": result["steps"], "done": result["success"], "error": result["error"]}
        if result["success"]:
            del result["error"]  # programs test for the key
        return result | {"final_state": state | {"action_history": history}}

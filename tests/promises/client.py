"""A program that was written for release 0.1.0 and ran on it. Never change it: add another for a later release.

Usage: client.py ADDRESS PASSWORD, of a desktop that shows `tests/support/form_app.py`.
"""

import json
import subprocess
import sys
from pathlib import Path

import deskhand
import vnc_use
from deskhand import actions

address, password = sys.argv[1:]
options = {"desktop": address, "password": password}


class Script(deskhand.Model):
    """Stands in for a model, with one fixed batch."""

    async def propose(self, observation):
        if observation.history:
            return deskhand.Proposal(finish=deskhand.Finish(done=True, text="Saved."))
        batch = [actions.Click(x=350, y=56), actions.Type(text="Ada"), actions.Click(x=100, y=238)]
        return deskhand.Proposal(actions=[deskhand.Proposed(action=action) for action in batch])


asked, events = [], []
result = deskhand.run(
    'Save the name "Ada"',
    model=Script(),
    approval="always",
    approver=lambda request: asked.append(request.action.type) or True,
    expect_text="Saved",
    on_event=events.append,
    **options,
)
assert (result.status, result.verified, result.answer, result.steps) == ("succeeded", True, "Saved.", 3), result
assert asked == [event.step.action.type for event in events if isinstance(event, deskhand.events.Acted)]

with deskhand.connect(**options) as desktop:
    [button] = desktop.find_text("Count")
    assert desktop.click(*button.centre).changed

request = {"jsonrpc": "2.0", "id": 1, "method": "click", "params": {"x": button.centre.x, "y": button.centre.y}}
command = [sys.executable, "-m", "deskhand", "rpc", "--vnc", address, "--password", password]
reply = subprocess.run(command, input=f"{json.dumps(request)}\n", capture_output=True, text=True, check=True)
assert "result" in json.loads(reply.stdout), reply

controller = vnc_use.VNCController().connect(address, password)
controller.click(*button.centre)
controller.disconnect()
print(Path(result.run_dir).name)

"""Putting a run's question to the person behind the client, or saying where else it can be answered.

An answer comes only as the reply to an elicitation, which a client shows to its user. No tool argument carries one.
"""

import os
import shlex
import subprocess

from mcp.server.context import ServerRequestContext
from mcp_types import (
    ClientCapabilities,
    ElicitationCapability,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    FormElicitationCapability,
)

from deskhand.core.events import Answer, Waiting
from deskhand.core.text import one_line
from deskhand.safety.approval import whole_text
from deskhand.servers.mcp.operations import Operation

# A field to fill in, because some clients accept a form without fields on their user's behalf.
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Approve", "description": "Carry out this action."}},
    "required": ["approve"],
}


def can_ask(context: ServerRequestContext) -> bool:
    forms = ClientCapabilities(elicitation=ElicitationCapability(form=FormElicitationCapability()))
    return context.session.check_client_capability(forms)


def question(operation: Operation, waiting: Waiting) -> ElicitRequest:
    assert operation.run
    action, reason = waiting.proposed.action, waiting.proposed.reason
    lines = [f"Deskhand wants to {action} on {operation.desktop}."]
    lines += [f"All of it: {text!r}"] if (text := whole_text(action)) else []
    lines += [f"Risk: {one_line(waiting.risk)}"] if waiting.risk else []
    lines += [f"The model's reason: {one_line(reason, 500)}"] if reason else []
    lines.append(f"Screen: {operation.run.folder / waiting.frame}")
    return ElicitRequest(params=ElicitRequestFormParams(message="\n".join(lines), requested_schema=_FORM))


def read_answer(response: object) -> Answer:
    accepted = isinstance(response, ElicitResult) and response.action == "accept" and response.content
    return "yes" if accepted and accepted.get("approve") is True else "no"


def how_to_answer(operation: Operation, waiting: Waiting) -> str:
    assert operation.run
    quote, folder = subprocess.list2cmdline if os.name == "nt" else shlex.join, operation.run.folder
    return (
        f"Waiting for a person to approve: {waiting.proposed.action}. {waiting.risk or ''} "
        f"The user can run `{quote(['deskhand', 'runs', 'approve', str(folder)])}` on the server's machine "
        f"(`deny` to refuse), or answer in `{quote(['deskhand', 'dashboard', '--runs-dir', str(folder.parent)])}`. "
        "Only the user may do that, never a model."
    )

"""Running the agent on the form, with a scripted server in place of a model."""

from pathlib import Path

import deskhand
from deskhand.runs.timeline import Timeline
from tests.support.chat_server import ChatServer

DONE = {"type": "done", "answer": "finished"}


def typed(text):
    return {"type": "type", "text": text}


def model_flags(server):
    return ["--provider", "llamacpp", "--base-url", server.url]


def model_options(server):
    return {"provider": "llamacpp", "base_url": server.url}


async def drive(form, replies, task="Fill in the form", **options):
    """The result, and the requests that the server got."""
    with ChatServer(replies) as server:
        return await deskhand.arun(task, **form.options, **model_options(server), **options), server.requests


def history(result):
    return Timeline.read(Path(result.run_dir)).history


def outcomes(result):
    return [step.outcome for step in history(result)]


def after(change, reply):
    """A reply that comes once something has happened on the desktop, as if while the model was thinking."""

    def respond(_request):
        change()
        return reply

    return respond

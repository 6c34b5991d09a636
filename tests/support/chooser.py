"""A scripted stand-in for a small language model: it answers from a list of preferences, within the schema."""

import json

from deskhand.core.outcomes import Usage
from deskhand.models.planner.model import PlannedModel


class Chooser:
    """`Chooser("OK", Name="Ada")` picks the first of its likes that is offered, and gives Ada for Name.

    Failing that it picks nothing where it may, and otherwise the first thing offered.
    """

    def __init__(self, *likes, **fields):
        self.likes, self.fields, self.questions = likes, fields, []

    async def __call__(self, messages, schema):
        self.questions.append(messages[-1]["content"])
        reply = {key: self._pick(key, value.get("enum")) for key, value in schema["properties"].items()}
        return json.dumps(reply), Usage(model_calls=1)

    def _pick(self, key, offered):
        if offered is None:
            return self.fields[key]
        wanted = [self.fields.get(key), *self.likes, "", offered[0]]
        return next(each for each in wanted if each in offered)

    @property
    def model(self):
        return PlannedModel(self)

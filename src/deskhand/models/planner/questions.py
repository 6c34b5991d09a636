"""The narrow questions that a small model answers well, each with its answer held to a list.

All of them open with the same examples, which are read once. What follows is kept short, because on a CPU each word of
it costs a twentieth of a second.
"""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence

from deskhand.core.outcomes import Usage
from deskhand.models.names import Message
from deskhand.models.wire import Json, object_of

Ask = Callable[[Sequence[Message], Json], Awaitable[tuple[str, Usage]]]
"""Returns a reply that fits the schema, and what the call used."""

CLICK = "Labels: {}\nInstruction: {}"
FILL = "Instruction: {}\nFill in: {}"
READ = "Screen:\n{}\nQuestion: {}"
SAME = 'Does "{}" mean the same as "{}"?'
WHICH = 'Which of {} is "{}"?'
COMMAND = "Shell command to: {}"

_EXAMPLES = [
    (CLICK.format('["Update", "Later", "Skip"]', 'press the button called "Later"'), {"click": "Later"}),
    (FILL.format("Connect to db7 on port 5432", "Host, User, Port"), {"Host": "db7", "User": "", "Port": "5432"}),
    (READ.format("Invoice 77\nDue: 41.50 EUR by Friday", "how much is due"), {"answer": "41.50 EUR"}),
    (WHICH.format("City, Surname", "Okafor"), {"field": "Surname"}),
    (COMMAND.format("make a folder called old"), {"command": "mkdir old"}),
    (SAME.format("Rename", "water the plants"), {"same": "no"}),
    (SAME.format("Delete", "get rid of the photo"), {"same": "yes"}),
    (CLICK.format('["Cancel", "Help", "OK"]', "confirm the order"), {"click": "OK"}),
    (
        FILL.format("Send 3 boxes to Ann Lee at Acme", "Company, Recipient, Quantity"),
        {"Company": "Acme", "Recipient": "Ann Lee", "Quantity": "3"},
    ),
]
OPENING: list[Message] = [
    {"role": "system", "content": "You work a computer for the user. Answer in JSON, copying words exactly."},
    *(
        {"role": role, "content": content}
        for question, answer in _EXAMPLES
        for role, content in (("user", question), ("assistant", json.dumps(answer)))
    ),
]


class Questions:
    def __init__(self, ask: Ask) -> None:
        self._ask, self._usage, self._answers = ask, Usage(), list[str]()

    def spent(self) -> tuple[Usage, str]:
        """Return what the model has used and said since this was last asked."""
        spent = self._usage, " ".join(f"The model says: {each}" for each in self._answers)
        self._usage, self._answers = Usage(), []
        return spent

    async def put(self, question: str, choices: Mapping[str, Sequence[str] | None]) -> dict[str, str]:
        """Return an answer for each key: one of its choices, or any text."""
        lists = {key: {"enum": list(dict.fromkeys(each))} if each else {} for key, each in choices.items()}
        schema = object_of({key: {"type": "string"} | each for key, each in lists.items()})
        text, usage = await self._ask([*OPENING, {"role": "user", "content": question}], schema)
        answer: dict[str, str] = json.loads(text, strict=False)
        self._usage += usage
        self._answers.append(json.dumps(answer, ensure_ascii=False))
        return answer

    async def field_for(self, value: str, names: Sequence[str]) -> str:
        return (await self.put(WHICH.format(", ".join(names), value), {"field": names}))["field"]

    async def click(self, instruction: object, labels: Sequence[str]) -> str:
        question = CLICK.format(json.dumps(list(labels), ensure_ascii=False), instruction)
        return (await self.put(question, {"click": labels}))["click"]

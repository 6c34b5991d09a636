"""Answer a question with words that are on the screen, and no others."""

import re

from deskhand.models.planner.clauses import Clause
from deskhand.models.planner.questions import READ
from deskhand.models.planner.turns import GiveUp, Turns
from deskhand.screen import matching


async def answer(clause: Clause, turns: Turns) -> str:
    output = turns.output
    subject = [w for w in clause.left if not re.fullmatch(r"do(es)?|says?|shows?|output|result|what", w.plain)]
    asked = {matching.skeleton(word.text) for word in clause.all}
    rows = output or [part for row in turns.screen.rows() for part in re.split(r"(?<=\w{3}[.!?]) (?=[A-Z])", row)]
    scores = [sum(matching.skeleton(w.text) in map(matching.skeleton, row.split()) for w in subject) for row in rows]
    # A caption's value may be on the line below.
    best = [n + m for n, score in enumerate(scores) if score == max(scores) > 0 for m in range(2)]
    lines = [rows[n] for n in dict.fromkeys(best) if n < len(rows)][:6] or output
    if not subject or (len(output) == 1 and not best):
        return "\n".join(output or turns.news() or rows)
    phrases = [parts[a : a + n] for parts in map(str.split, lines) for a in range(len(parts)) for n in range(1, 7)]
    spans = [" ".join(each).strip(".,;:") for each in phrases if not asked & set(map(matching.skeleton, each))]
    if not any(spans) or not all(map(turns.screen.shows, clause.missing)):
        raise GiveUp(f'Nothing on the screen answers "{clause}".')
    question = READ.format("\n".join(lines), clause)
    return (await turns.questions.put(question, {"answer": [*filter(None, spans)][:300]}))["answer"]

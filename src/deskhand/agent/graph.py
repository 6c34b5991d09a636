"""The loop, as a LangGraph graph: observe, propose, gate, act.

The graph has no checkpointer. The journal already holds everything that a resumed run needs, and a checkpointer
would repeat the node that was in progress, which for `act` means sending input twice.
"""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from deskhand.agent.agent import Agent, Next

_EDGES: dict[Next, list[Next]] = {
    "observe": ["propose"],
    "propose": ["gate", "observe", "end"],
    "gate": ["act", "observe"],
    "act": ["gate", "observe", "end"],
}


class State(TypedDict):
    """Frames and secrets stay in the `Agent`, which is in the graph's context and so reaches no trace."""

    next: Next


@dataclass(frozen=True)
class Context:
    agent: Agent


async def run_agent(agent: Agent) -> str:
    """Run the loop, and return the model's answer. Every other ending raises `Halt`."""
    # The agent has its own limits on steps, refusals and time.
    await _graph().ainvoke({"next": "observe"}, {"recursion_limit": sys.maxsize}, context=Context(agent))
    return agent.answer


@cache
def _graph() -> CompiledStateGraph[State, Context, State, State]:
    graph = StateGraph(State, context_schema=Context)
    for name, onward in _EDGES.items():
        graph.add_node(name, _node(getattr(Agent, name)))
        graph.add_conditional_edges(name, _route, {each: END if each == "end" else each for each in onward})
    graph.add_edge(START, "observe")
    return graph.compile(checkpointer=False)


def _node(method: Callable[[Agent], Awaitable[Next]]) -> Any:
    async def node(state: State, runtime: Runtime[Context]) -> State:
        return {"next": await method(runtime.context.agent)}

    return node


async def _route(state: State) -> str:
    return state["next"]

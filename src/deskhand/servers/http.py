"""The HTTP server under MCP and the dashboard."""

import contextlib
from collections.abc import Iterator

import uvicorn


class Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the command: input must stop before anything waits for connections to close."""
        yield

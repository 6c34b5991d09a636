"""Opens `desk_app.py` on a sandbox, as often as wanted and in any guise, and says what it did."""

import contextlib
import itertools
import json
from pathlib import Path

from deskhand.core.geometry import Rect
from tests.support.form import until

DARK = ("#2b2b2b", "#eeeeee", "#444444")
_numbers = itertools.count()


class InvoiceDesk:
    def __init__(self, sandbox, log):
        self.sandbox, self._log = sandbox, log
        self.options = {"desktop": sandbox.address, "password": sandbox.password}
        self.flags = ["--desktop", sandbox.address, "--password", sandbox.password]

    @property
    def reported(self):
        return [each for each in self._events() if each[0] != "ready"]

    def rect(self, name):
        return Rect(*until(lambda: [each for each in self._events() if each[0] == "ready"])[0][1][name])

    def centre(self, name):
        return self.rect(name).centre

    def _events(self):
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1]] if self._log.exists() else []


@contextlib.contextmanager
def open_desk(sandbox, **look):
    log = sandbox.home / f"desk{next(_numbers)}.log"
    script = '/usr/bin/python3 "$@"; touch "$2.gone"'
    sandbox.launch(["sh", "-c", script, "sh", Path(__file__).with_name("desk_app.py"), log, json.dumps(look)])
    desk = InvoiceDesk(sandbox, log)
    desk.rect("status")
    try:
        yield desk
    finally:
        log.with_suffix(".close").touch()
        until(Path(f"{log}.gone").exists)

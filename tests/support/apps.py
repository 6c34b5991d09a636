"""Small applications in real toolkits, each given by a few lines of source in the test, that say what they did."""

import contextlib
import http.server
import itertools
import json
import textwrap
import threading
from pathlib import Path

import deskhand
from tests.support.form import until

_numbers = itertools.count()

_PAGE = """<!doctype html><meta charset=utf-8><title>Orders</title><body style="font: 15px DejaVu Sans; margin: 30px">
<script>let sent = Promise.resolve();
const did = (...what) => sent = sent.then(() => fetch('/', {method: 'POST', body: JSON.stringify(what)}));
const say = (text) => document.querySelector('#status').textContent = text;
const save = () => did('Save', Object.fromEntries([...document.querySelectorAll('[name]')].map(
  e => [e.name, e.type == 'checkbox' ? e.checked : e.value]))).then(() => say('Saved'));
onload = () => requestAnimationFrame(() => did('ready'));</script>"""


class App:
    def __init__(self, sandbox, log):
        self.options, self._log = {"desktop": sandbox.address, "password": sandbox.password}, log

    @property
    def events(self):
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1]] if self._log.exists() else []

    @property
    def reported(self):
        return [each for each in self.events if each[0] != "ready"]

    @property
    def saved(self):
        return [each[1] for each in self.events if each[0] == "Save"]

    def play(self, *steps, timeout=20, **options):
        Path("r.json").write_text(json.dumps({"steps": steps, "timeout": timeout}))
        return deskhand.play("r.json", **self.options, **options)

    def connect(self, **options):
        return deskhand.connect(**self.options, **options)


@contextlib.contextmanager
def running(sandbox, command, log):
    """The shell is the parent, so that the test can end just this application and know when it has gone."""
    script = '"$@" & while [ ! -e "$0.close" ]; do sleep 0.05; done; kill $!; wait $!; touch "$0.gone"'
    sandbox.launch(["sh", "-c", script, log, *command])
    app = App(sandbox, log)
    try:
        until(lambda: app.events)
        yield app
    finally:
        Path(f"{log}.close").touch()
        until(Path(f"{log}.gone").exists)


def open_app(sandbox, toolkit, source):
    """`toolkit` is qt, gtk or tk. `source` runs with the names of `toolkits/TOOLKIT_form.py`."""
    log, script = sandbox.home / f"app{next(_numbers)}.log", Path(__file__).with_name("toolkits") / f"{toolkit}_form.py"
    return running(sandbox, ["/usr/bin/python3", script, log, textwrap.dedent(source)], log)


@contextlib.contextmanager
def open_page(sandbox, body):
    """A page in Chromium, whose `save()` reports each element that has a `name`."""
    log = sandbox.home / f"page{next(_numbers)}.log"

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"{_PAGE}{body}<p id=status>Ready</p>".encode())

        def do_POST(self):
            with log.open("ab") as file:
                file.write(self.rfile.read(int(self.headers["Content-Length"])) + b"\n")
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        command = [
            "chromium", "--no-sandbox", "--test-type", "--no-first-run", "--disable-gpu", "--kiosk",
            "--disable-background-networking", "--disable-component-update", "--password-store=basic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--ozone-platform=x11",
            f"--user-data-dir={log}.profile", f"http://127.0.0.1:{site.server_port}/",
        ]  # fmt: skip
        try:
            with running(sandbox, command, log) as app:
                yield app
        finally:
            site.shutdown()


def fill(target, text, **more):
    return {"command": "type", "target": target, "text": text, **more}


def click(target, **more):
    return {"command": "click", "target": target, **more}


SAVE = click("Save", expect="Saved")

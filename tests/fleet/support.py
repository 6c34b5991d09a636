"""A real PostgreSQL, real worker processes, and a way to talk to their fleet."""

import contextlib
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from deskhand.fleet import status
from deskhand.fleet.database import Database, DatabaseError
from deskhand.fleet.submission import Submission
from deskhand.fleet.submit import submit
from deskhand.routines import load_routine
from deskhand.safety.credentials import Store
from tests.support.cli import deskhand, deskhand_json, start_deskhand
from tests.support.form import until

ENTER = "- {command: type, text: '{{name}}'}\n- {command: press, key: enter}\n"
"""A routine for `tests.support.register`."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    """Debian's server, on a free port of loopback. It refuses to run as root, so root runs it as `postgres`."""

    PASSWORD = "pg-pass-4f1c9"

    def __init__(self, *, durable=False, keep=None):
        """`keep` is a folder for its data, which is then left for the next time."""
        self._keep = keep
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        assert found[-1], "PostgreSQL is not installed: run scripts/setup"
        self._bin, self._durable, self._server = Path(found[-1]).parent, durable, None
        self._user = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}

    def __enter__(self):
        self._folder, self.port = self._keep or Path(tempfile.mkdtemp(prefix="deskhand-postgres-")), free_port()
        if not (self._folder / "data").exists():
            self._create()
        self.start()
        return self

    def _create(self):
        self._folder.mkdir(exist_ok=True)
        (self._folder / "password").write_text(self.PASSWORD)
        for path in (self._folder, self._folder / "password") if self._user else ():
            shutil.chown(path, "postgres")
        making = [self._bin / "initdb", "-D", "data", "-U", "deskhand", "--pwfile=password", "-A", "scram-sha-256"]
        subprocess.run([*making, "-N", "-E", "UTF8", "--no-locale"], **self._there, check=True, capture_output=True)

    def __exit__(self, *_):
        self.crash()
        if not self._keep:
            shutil.rmtree(self._folder)

    @property
    def _there(self):
        return {"cwd": self._folder, **self._user}

    def start(self):
        flags = ["-D", "data", "-p", str(self.port), "-h", "127.0.0.1", "-k", "", *([] if self._durable else ["-F"])]
        self._server = subprocess.Popen([self._bin / "postgres", *flags], stderr=subprocess.DEVNULL, **self._there)
        asking = [self._bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port), "-U", "deskhand"]
        until(lambda: subprocess.run(asking).returncode == 0)

    def crash(self):
        """With no checkpoint and no goodbye: the next start replays its log."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait(60)

    def url(self, name, port=None):
        return f"postgresql://deskhand:{self.PASSWORD}@127.0.0.1:{port or self.port}/{name}"

    def new_database(self, encoding="UTF8"):
        name = f"fleet_{secrets.token_hex(4)}"
        making = f"CREATE DATABASE {name} TEMPLATE template0 ENCODING '{encoding}'"
        subprocess.run([self._bin / "psql", "-q", self.url("postgres"), "-c", making], check=True)
        return self.url(name)

    def dump(self, url):
        return subprocess.run([self._bin / "pg_dump", url], check=True, capture_output=True).stdout


class Worker:
    def __init__(self, arguments, env, folder):
        self._log = folder / f"worker-{secrets.token_hex(4)}.log"
        with self._log.open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "start_new_session": True}
            self.process = start_deskhand("fleet", "worker", *arguments, env=env, cwd=folder, **streams)

    @property
    def log(self):
        return self._log.read_text()

    def says(self, pattern):
        until(lambda: self.process.poll() is not None or re.search(pattern, self.log), 120)
        found = re.search(pattern, self.log)
        assert found, self.log
        return found

    def ready(self):
        self.name = self.says(r"Worker (\S+) is ready")[1]
        return self

    def signal(self, which=signal.SIGTERM):
        self.process.send_signal(which)

    def kill(self):
        self.process.kill()
        self.process.wait(60)


class Fleet:
    """Without a `url`, on the SQLite file that a user gets with no set-up. A machine is a data folder of its own."""

    def __init__(self, folder, url=None):
        self.folder, self.url, self.workers = Path(folder), url, []
        self.env = self.machine("a")
        self._database = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
        if self._database:
            self._database.close()
        for worker in self.workers:
            assert "Traceback" not in worker.log, worker.log

    @property
    def database(self):
        self._database = self._database or Database(self.env)
        return self._database

    def machine(self, name):
        (home := self.folder / name).mkdir(exist_ok=True)
        env = {"HOME": str(home), "DESKHAND_HOME": str(home), "DESKHAND_RUNS_DIR": str(home / "runs")}
        return {**os.environ, **env, "DESKHAND_DATABASE_URL": self.url or ""}

    def store(self, name, register, machine="a"):
        Store(self.machine(machine)).set(name, register.flags[1], register.flags[3])

    def worker(self, *arguments, machine="a", **env):
        self.workers.append(Worker(arguments, self.machine(machine) | env, self.folder))
        return self.workers[-1]

    def command(self, *arguments, **env):
        return deskhand("fleet", *arguments, env=self.env | env, cwd=self.folder)

    def json(self, *arguments, **env):
        return deskhand_json("fleet", *arguments, env=self.env | env, cwd=self.folder)

    def routine(self, text):
        (path := self.folder / "routine.yaml").write_text(text)
        return path

    def play(self, text, names, *, keep_going=False, **where):
        """As `submit --routine` does, without the cost of a process. With a list of names, as `--each` does."""
        work = Submission(routine=load_routine(self.routine(text)).pack(), keep_going=keep_going)
        params = [{"name": name} for name in names] if isinstance(names, list) else {"name": names}
        return submit(self.database, work, params, env={}, **where).id

    def ask(self, task, desktop, **more):
        return submit(self.database, Submission(task=task, **more), desktop=desktop, env={}).id

    def task(self, name):
        return status.results(self.database, name)[0]

    def reaches(self, name, state):
        return until(lambda: (task := self.task(name))["state"] == state and task, 120)

    def finished(self, name, seconds=120):
        """The results, in the rows' order."""

        def done():
            with contextlib.suppress(DatabaseError):
                results = [task["result"] for task in status.results(self.database, name)]
                return all(results) and results

        return until(done, seconds)

    def statuses(self, name):
        return [result["status"] for result in self.finished(name)]

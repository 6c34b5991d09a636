"""Opening the fleet's database. No error repeats its address, which may hold a password."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.paths import user_folder
from deskhand.core.text import one_line
from deskhand.fleet import tables

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

VARIABLE = "DESKHAND_DATABASE_URL"
_FORMS = f"{VARIABLE} is postgresql://USER:PASSWORD@HOST:5432/NAME, or sqlite:///PATH."
_SCHEMA_LOCK = 0x6465736B
# Without these, a connection to a machine that has vanished waits for a quarter of an hour.
_POSTGRES = {"connect_timeout": 8, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 15_000}


class DatabaseError(DeskhandError):
    """The database did not do what was asked. If the connection broke, a write may or may not have been made."""


class Database:
    """The fleet's database, whose tables it makes on first use. Every method blocks."""

    def __init__(self, env: Mapping[str, str]) -> None:
        # It would warn of a lost connection once a second for each desktop. The worker says so once.
        logging.getLogger("dbos").setLevel(logging.ERROR)
        self.url = _url(env)
        self.is_sqlite = self.url.drivername == "sqlite"
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgres_engine(self.url)
        try:
            self._prepare()
        except DatabaseError as error:
            self.close()
            raise UsageError(str(error)) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self.explaining(), self.engine.connect() as connection:
            yield connection

    @contextlib.contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Make one transaction. On SQLite, which has no row locks, it is the only one."""
        with self.explaining(), self.engine.begin() as connection:
            # A process that freezes half-way must not hold its locks for ever.
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self.is_sqlite else "SET LOCAL idle_in_transaction_session_timeout = '30s'"
            )
            yield connection

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.SQLAlchemyError as error:
            # The driver's own words: SQLAlchemy's would add the statement and its values.
            why = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
            raise DatabaseError(f"Cannot use the fleet's database: {one_line(why, 300)}") from None

    @property
    def now(self) -> sa.ColumnElement[float]:
        """The time by the database's clock, since the machines' clocks may differ."""
        seconds = (
            "(julianday('now') - 2440587.5) * 86400" if self.is_sqlite else "date_part('epoch', clock_timestamp())"
        )
        return sa.literal_column(f"({seconds})", sa.Double)

    def insert(self, table: sa.Table) -> "postgresql.Insert | sqlite.Insert":
        """Return an INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        if self.is_sqlite:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql  # slow to import

        return postgresql.insert(table)

    def lock_desktop(self, connection: sa.Connection, key: str) -> None:
        """Lock a desktop's row until the transaction ends, and make it if need be."""
        adding = self.insert(tables.desktops).values(key=key)
        connection.execute(adding.on_conflict_do_update(index_elements=["key"], set_={"key": key}))

    def _prepare(self) -> None:
        with self.reading() as connection:
            made = sa.inspect(connection).has_table(tables.meta.name)
            version = connection.scalar(sa.select(sa.func.max(tables.meta.c.version))) if made else None
        if version is None:
            self._create()
        elif version > tables.VERSION:
            raise UsageError("The fleet's database was made by a newer Deskhand. Upgrade to use it.")

    def _create(self) -> None:
        import dbos  # slow to import, and `status` has no other use for it

        try:
            with self.explaining():
                dbos.DBOS.migrate(self.url.render_as_string(hide_password=False))
        except dbos.error.DBOSException as error:
            raise DatabaseError(f"Cannot make the fleet's tables: {error}") from None
        with self.writing() as connection:
            if not self.is_sqlite:  # several workers may be the first
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
            tables.metadata.create_all(connection)
            connection.execute(self.insert(tables.meta).values(version=tables.VERSION).on_conflict_do_nothing())


def fleet_folder(env: Mapping[str, str]) -> Path:
    folder = user_folder("data", env) / "fleet"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def in_use(env: Mapping[str, str]) -> bool:
    """Return whether there is a database to look at, short of making one."""
    return bool(env.get(VARIABLE, "").strip()) or (user_folder("data", env) / "fleet" / "fleet.sqlite").exists()


def _url(env: Mapping[str, str]) -> sa.URL:
    if not (text := env.get(VARIABLE, "").strip()):
        return sa.URL.create("sqlite", database=str(fleet_folder(env).absolute() / "fleet.sqlite"))
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise UsageError(_FORMS) from None
    if "@" in (url.host or ""):  # the driver would quote the rest of the password as an unknown host
        raise UsageError(f"In {VARIABLE}, write an @ in the password as %40.")
    kind = url.drivername.partition("+")[0]
    if kind == "sqlite" and url.database not in (None, "", ":memory:"):
        return sa.URL.create("sqlite", database=str(Path(str(url.database)).absolute()))
    if kind in ("postgres", "postgresql") and url.database:
        # A server installed with no locale, as in a container, is SQL_ASCII, and its text would arrive as bytes.
        return url.set(drivername="postgresql+psycopg").update_query_dict({"client_encoding": "utf8"})
    raise UsageError(_FORMS)


def _postgres_engine(url: sa.URL) -> sa.Engine:
    arguments = {name: value for name, value in _POSTGRES.items() if name not in url.query}
    return sa.create_engine(url, pool_size=6, max_overflow=2, pool_pre_ping=True, connect_args=arguments)


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    try:
        Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            Path(str(url.database)).touch(0o600, exist_ok=False)
    except OSError as error:
        raise UsageError(f"Cannot make the fleet's database {url.database}: {error.strerror}.") from None
    engine = sa.create_engine(url, pool_size=6, max_overflow=2, connect_args={"timeout": 60})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.isolation_level = "IMMEDIATE"  # as DBOS sets it on engines of its own
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")  # a question's screen is gone once it is answered
        # Readers then wait for nobody. It fails only while another process makes the same change.
        with contextlib.suppress(connection.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")

    return engine

"""What the fleet stores beside DBOS's own tables. A stored format: it may gain columns, but never loses one."""

from typing import Any

import sqlalchemy as sa

VERSION = 1
STATES = ("queued", "running", "waiting", "finished")
BEGUN = ("running", "waiting")

DatabaseRow = sa.Row[*tuple[Any, ...]]

metadata = sa.MetaData()

meta = sa.Table("deskhand_meta", metadata, sa.Column("version", sa.Integer, primary_key=True, autoincrement=False))

batches = sa.Table(
    "deskhand_batches",  # one for each submit
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, unique=True),
    sa.Column("digest", sa.Text, nullable=False),  # tells a repeated submit from another one with its key
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("work", sa.Text, nullable=False),  # `Submission`, as JSON
    sa.Column("submitted", sa.Double, nullable=False),
)

tasks = sa.Table(
    "deskhand_tasks",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("batch", sa.Text, nullable=False),
    sa.Column("row", sa.Integer),
    sa.Column("params", sa.JSON, nullable=False),
    sa.Column("pool", sa.Text),
    sa.Column("desktop", sa.Text),  # a key from `names`; null until a pool's task is dealt
    sa.Column("shown", sa.Text, key="spelling"),  # the desktop as the submitter spelled it
    sa.Column("workflow", sa.Text),  # the one DBOS workflow that may carry it out
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("worker", sa.Text),
    sa.Column("run_dir", sa.Text),  # committed before any input is sent
    sa.Column("cancel", sa.Boolean, nullable=False, default=False),
    sa.Column("question", sa.JSON(none_as_null=True)),
    sa.Column("picture", sa.LargeBinary),  # the question's screen, until it is answered
    sa.Column("answer", sa.JSON(none_as_null=True)),
    sa.Column("status", sa.Text),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("acted", sa.Double),  # when it ended, if it may have sent input
    sa.Index("deskhand_tasks_batch", "batch", "seq"),
    sa.Index("deskhand_tasks_state", "state", "status", "seq"),
    sa.Index("deskhand_tasks_desktop", "desktop", "state", "pool", "seq"),
    sa.Index("deskhand_tasks_acted", "desktop", "acted"),
    sqlite_autoincrement=True,
)

desktops = sa.Table(
    "deskhand_desktops",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("address", sa.Text, index=True),  # the key of the address behind a stored name
    sa.Column("route", sa.Text),  # how another worker could open it: the name, or the address with its options
    sa.Column("pool", sa.Text),
    sa.Column("worker", sa.Text, index=True),
    sa.Column("handed", sa.Boolean, nullable=False, default=False),  # by `handover`, not named on a command line
)

workers = sa.Table(
    "deskhand_workers",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("machine", sa.Text, nullable=False),  # HOST/RANDOM, kept in the data folder
    sa.Column("process", sa.Text),  # new at each start; a worker whose value is not here may do nothing
    sa.Column("state", sa.Text, nullable=False),  # working, draining, stopped or lost
    sa.Column("seen", sa.Double, nullable=False),
    sa.Column("troubles", sa.JSON, nullable=False),  # by desktop
)

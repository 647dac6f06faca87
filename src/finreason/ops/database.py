"""The one SQL database: the prediction log, feedback and the record of promotions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import sqlalchemy as sql

from finreason.config import home
from finreason.errors import InputError

_WAIT_SECONDS = 60
_ADVISORY_KEY = 0x66696E72  # any number that other users of the database are unlikely to pick


def engine() -> sql.Engine:
    """SQLite under FINREASON_HOME, or the database that FINREASON_DATABASE_URL names."""
    url = os.environ.get("FINREASON_DATABASE_URL")
    if not url:
        try:
            home().mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{home()}: cannot be used as FINREASON_HOME: {error.strerror}") from error
        url = sql.URL.create("sqlite", database=str(home() / "finreason.db")).render_as_string()
    return _connect(url, os.getpid())


@cache
def _connect(text: str, process: int) -> sql.Engine:
    """`process` is in the key because connections must not cross a fork."""
    try:
        url = sql.make_url(text)
    except (sql.exc.ArgumentError, ValueError) as error:
        raise InputError(
            "FINREASON_DATABASE_URL is not a database address such as postgresql://user:password@host/name"
        ) from error
    if url.get_backend_name() == "sqlite":
        made = sql.create_engine(url, connect_args={"timeout": _WAIT_SECONDS})
        sql.event.listen(made, "connect", _use_write_ahead_log)
    elif url.get_backend_name() == "postgresql":
        driver = "postgresql+psycopg2" if url.drivername == "postgresql" else url.drivername
        made = sql.create_engine(url.set(drivername=driver), pool_pre_ping=True)
    else:
        raise InputError(
            f"FINREASON_DATABASE_URL: {url.drivername} is not supported; use sqlite or postgresql"
        )
    try:
        made.connect().close()
    except sql.exc.DBAPIError as error:
        raise InputError(f"{url}: the database cannot be opened: {str(error.orig).strip()}") from error
    return made


def _use_write_ahead_log(connection: Any, _record: Any) -> None:
    connection.execute("PRAGMA journal_mode=WAL")  # a long read then holds up no writer


@contextmanager
def exclusive() -> Iterator[sql.Connection]:
    """A transaction that only one process at a time is in. Keep it short: on SQLite it stops all writers.

    The database lets go when its holder dies, so there is never a stale lock to clear.
    """
    with engine().begin() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_ADVISORY_KEY)))
        yield connection


def create_tables(metadata: sql.MetaData) -> None:
    """Create the tables that are missing, safely when several processes start at once."""
    if not set(metadata.tables) <= set(sql.inspect(engine()).get_table_names()):
        with exclusive() as connection:
            metadata.create_all(connection)

"""ferry's extension, in DuckDB's Python package."""

import os
from typing import TYPE_CHECKING, Any

from ._errors import Error
from ._files import EXTENSION

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def attach(connection: "DuckDBPyConnection") -> "DuckDBPyConnection":
    """Loads the extension, so that `CALL ferry('CREATE FUNCTION …')` works, and returns the
    connection. DuckDB must have been opened with `allow_unsigned_extensions`."""
    setting = connection.execute("SELECT current_setting('allow_unsigned_extensions')").fetchone()
    if setting != (True,):
        raise Error(
            "DuckDB loads ferry only into a database that was opened with "
            "config={'allow_unsigned_extensions': True}; ferry.connect() opens one so",
            "invalid",
        )
    connection.execute("LOAD '{}'".format(str(EXTENSION).replace("'", "''")))
    return connection


def connect(
    database: str | os.PathLike[str] = ":memory:", read_only: bool = False, **config: Any
) -> "DuckDBPyConnection":
    """Opens a DuckDB database with ferry attached. `config` has DuckDB's settings."""
    import duckdb

    config["allow_unsigned_extensions"] = True
    return attach(duckdb.connect(os.fspath(database), read_only=read_only, config=config))

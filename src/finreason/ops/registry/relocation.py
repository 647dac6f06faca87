"""A home folder that was moved, or restored at another path.

MLflow stores where each run's files are as an absolute address, and has no call that changes one.
"""

from pathlib import Path

import sqlalchemy as sql

_ADDRESSES = {
    "experiments": ("artifact_location",),
    "runs": ("artifact_uri",),
    "model_versions": ("source", "storage_location"),
}
_OURS = """SELECT DISTINCT artifact_location FROM experiments
    WHERE name IN ('finreason', 'finreason-monitoring') AND artifact_location LIKE 'file:%/artifacts'"""


def follow(uri: str, artifacts: Path) -> None:
    """Point the SQLite registry at `uri` to `artifacts`, the folder that came with it."""
    here = artifacts.as_uri()
    with sql.create_engine(uri, poolclass=sql.NullPool).begin() as connection:
        for former in set(connection.scalars(sql.text(_OURS))) - {here}:
            for table, columns in _ADDRESSES.items():
                for column in columns:
                    connection.execute(
                        sql.text(
                            f"UPDATE {table} SET {column} = :here || substr({column}, :length + 1) "
                            f"WHERE substr({column} || '/', 1, :length + 1) = :former || '/'"
                        ),
                        {"here": here, "former": former, "length": len(former)},
                    )

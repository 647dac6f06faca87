"""Printed labels with their concepts, from the SEC's Financial Statement Data Sets.

A quarter has two tables: `sub` lists the filings, and `pre` the lines of their statements.
"""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from finreason.datasets.filings.store import Statement
from finreason.errors import InputError

_COLUMNS = {
    "sub": ["adsh", "cik", "form", "filed"],
    "pre": ["adsh", "report", "line", "stmt", "inpth", "tag", "version", "plabel"],
}


def read_line_labels(folder: Path, left_out: Collection[str]) -> list[Statement]:
    """One filing's statements for each company but those `left_out`: its latest 10-K, if it has one."""
    if not any(folder.glob("*.parquet")):
        return []
    filings, lines = _table(folder, "sub"), _table(folder, "pre")
    lines = lines[lines["stmt"].isin(["IS", "BS", "CF"]) & (lines["inpth"] == 0)].dropna()
    filings = filings.assign(cik=filings["cik"].astype(str), annual=filings["form"] == "10-K")
    filings = filings[~filings["cik"].isin(list(left_out)) & filings["adsh"].isin(lines["adsh"].unique())]
    chosen = filings.sort_values(["annual", "filed", "adsh"]).drop_duplicates("cik", keep="last")
    lines = lines.merge(chosen[["adsh", "cik"]], on="adsh").sort_values(["cik", "report", "line"])
    statements: dict[tuple[str, int], Statement] = {}
    for line in lines.itertuples():
        statement = statements.setdefault((line.cik, line.report), Statement(line.cik, line.stmt, []))
        statement.lines.append((" ".join(line.plabel.split()), _concept(line.tag, line.version)))
    return list(statements.values())


def _table(folder: Path, name: str) -> pd.DataFrame:
    parts = []
    for quarter in sorted({path.name.rpartition("-")[0] for path in folder.glob("*.parquet")}):
        path = folder / f"{quarter}-{name}.parquet"
        try:
            parts.append(pd.read_parquet(path, columns=_COLUMNS[name]))
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{path}: not the SEC's `{name}` table in Parquet: {cause}") from error
    return pd.concat(parts)


def _concept(tag: str, version: str) -> str:
    """`version` is "us-gaap/2009" or the like, and for a company's own concept the filing's number."""
    taxonomy, standard, _ = version.partition("/")
    return "" if tag.endswith("Abstract") else f"{taxonomy if standard else 'custom'}:{tag}"

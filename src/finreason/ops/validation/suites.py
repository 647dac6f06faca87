"""Running the Great Expectations suites in expectations/, and building their Data Docs."""

import logging
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from finreason.errors import InputError
from finreason.files import read_json
from finreason.ops import project

_PACKAGE = Path(__file__).parents[2]
_RESULT_FORMAT = {
    "result_format": "COMPLETE",
    "return_unexpected_index_query": False,
    "partial_unexpected_count": 100,  # how many the Data Docs show
}


@dataclass(frozen=True)
class Failure:
    """An expectation that was not met."""

    reason: str
    critical: bool  # False for a severity of warning or info
    rows: dict[int, Any]  # the unexpected value in each row; empty if it is about the whole frame
    observed: Any
    limit: Any = None  # the expectation's max_value


def suite_path(name: str) -> Path:
    """The project's own suite; outside a project, the one that ships with the package."""
    folders = (project.root(), _PACKAGE, _PACKAGE.parents[1])
    paths = [folder / "expectations" / f"{name}.json" for folder in folders]
    return next((path for path in paths if path.is_file()), paths[0])


class Suites:
    """Runs suites on frames and remembers the results. `docs` is the folder for their Data Docs."""

    def __init__(self, docs: Path | None = None) -> None:
        project.quiet_libraries()
        import great_expectations as gx  # reads the environment as it is imported
        from great_expectations.data_context.types.base import ProgressBarsConfig

        from finreason.ops.validation import data_docs

        self._gx = gx
        self._context = gx.get_context(mode="ephemeral")
        self._context.variables.progress_bars = ProgressBarsConfig(globally=False)
        self._source = self._context.data_sources.add_pandas("finreason")
        self._suites: dict[str, Any] = {}
        self._titles: dict[str, str] = {}  # by the name of the data asset
        self._docs = docs
        for site in self._context.get_site_names():
            self._context.delete_data_docs_site(site)
        if docs:
            page = {"view": {"module_name": data_docs.__name__, "class_name": "PageView"}}
            site_config: Any = {
                "class_name": "SiteBuilder",
                "show_how_to_buttons": False,
                "store_backend": {
                    "class_name": "TupleFilesystemStoreBackend",
                    "base_directory": str(docs.absolute()),
                },
                "site_section_builders": {"expectations": page, "validations": page},
                "site_index_builder": {
                    "class_name": "DefaultSiteIndexBuilder",
                    "renderer": {"module_name": data_docs.__name__, "class_name": "IndexRenderer"},
                    "view": {"module_name": data_docs.__name__, "class_name": "IndexView"},
                },
            }
            self._context.add_data_docs_site("finreason", site_config)

    def run(self, suite: str, frame: pd.DataFrame, title: str, **parameters: float) -> list[Failure]:
        """The Data Docs call the frame `title`, and each row by its `id`, where there is such a column."""
        name = f"{len(self._titles) + 1} " + re.sub(r"[^\w.-]+", "_", title, flags=re.ASCII)[-80:]
        self._titles[name] = _inert(title)  # `name` becomes part of a file's
        names = _row_names(frame)
        batch = self._source.add_dataframe_asset(name).add_batch_definition_whole_dataframe("all")
        definition = self._gx.ValidationDefinition(name=name, data=batch, suite=self._suite(suite))
        outcome = self._context.validation_definitions.add(definition).run(
            batch_parameters={"dataframe": frame.map(_inert).set_axis(names)},
            expectation_parameters=parameters,
            result_format=dict(_RESULT_FORMAT),
        )
        return [_failure(result, suite, frame, names) for result in outcome.results if not result.success]

    def build_docs(self) -> None:
        # On a full disk it logs a traceback for each page, before it fails on the index.
        logging.getLogger("great_expectations.render.renderer.site_builder").setLevel(logging.CRITICAL)
        store = self._context.validation_results_store
        for key in store.list_keys():  # the pages look for the asset's name where a data frame has none
            result: Any = store.get(key)
            result.meta["batch_spec"]["data_asset_name"] = self._titles[result.asset_name]
            store.set(key, result)
        self._context.build_data_docs()
        if self._docs:
            shutil.rmtree(self._docs / "static")  # 4 MB of pictures and fonts that no page uses

    def _suite(self, name: str) -> Any:
        if name not in self._suites:
            path = suite_path(name)
            content = read_json(path)
            try:
                self._suites[name] = self._context.suites.add(self._gx.ExpectationSuite(**content))
            except (self._gx.exceptions.GreatExpectationsError, KeyError, TypeError, ValueError) as error:
                raise InputError(f"{path}: not a usable suite: {' '.join(str(error).split())}") from error
        return self._suites[name]


def _inert(value: Any) -> Any:
    """Data Docs write unexpected values into their pages unescaped. This keeps a text's length."""
    return value.replace("<", "＜") if isinstance(value, str) else value


def _row_names(frame: pd.DataFrame) -> pd.Index:
    """No two are the same: a repeated id is followed by its count."""
    ids = frame["id"] if "id" in frame else (f"row {number + 1}" for number in range(len(frame)))
    names: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for name in (_inert(str(one)) for one in ids):
        unique = name
        while unique in names:
            counts[name] += 1
            unique = f"{name} ({counts[name] + 1})"
        names[unique] = None
    return pd.Index(list(names), dtype=object)


def _failure(result: Any, suite: str, frame: pd.DataFrame, names: pd.Index) -> Failure:
    config = result.expectation_config
    if not result.result:  # the expectation itself raised, which is no verdict on the data
        raise InputError(
            f"{suite_path(suite)}: {config.type} cannot run with {config.kwargs}; "
            f"the columns are {', '.join(frame.columns)}"
        )
    column = config.kwargs.get("column")
    rows = frame.index[names.get_indexer(result.result.get("unexpected_index_list") or [])]
    return Failure(
        reason=(config.meta or {}).get("reason") or config.description or f"{column} fails {config.type}",
        critical=config.severity.value == "critical",
        rows={row: frame[column][row] if column else "" for row in rows},
        observed=result.result.get("observed_value"),
        limit=config.kwargs.get("max_value"),
    )

"""Running the Great Expectations suites in expectations/, and building their Data Docs."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from finreason.errors import InputError
from finreason.files import read_json
from finreason.ops import project

_PACKAGE = Path(__file__).parents[2]


@dataclass(frozen=True)
class Failure:
    """An expectation that was not met."""

    reason: str
    critical: bool  # False for a severity of warning or info
    rows: dict[int, Any]  # the unexpected value in each row; empty if it is about the whole frame
    observed: Any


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

        self._gx = gx
        self._context = gx.get_context(mode="ephemeral")
        self._context.variables.progress_bars = ProgressBarsConfig(globally=False)
        self._source = self._context.data_sources.add_pandas("finreason")
        self._suites: dict[str, Any] = {}
        self._runs = 0
        for site in self._context.get_site_names():
            self._context.delete_data_docs_site(site)
        if docs:
            site_config: Any = {
                "class_name": "SiteBuilder",
                "show_how_to_buttons": False,
                "store_backend": {
                    "class_name": "TupleFilesystemStoreBackend",
                    "base_directory": str(docs.absolute()),
                },
                "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
            }
            self._context.add_data_docs_site("finreason", site_config)

    def run(self, suite: str, frame: pd.DataFrame, title: str, **parameters: float) -> list[Failure]:
        self._runs += 1
        name = f"{self._runs} " + re.sub(r"[^\w.-]+", "_", title, flags=re.ASCII)[-80:]  # becomes a file name
        batch = self._source.add_dataframe_asset(name).add_batch_definition_whole_dataframe("all")
        definition = self._gx.ValidationDefinition(name=name, data=batch, suite=self._suite(suite))
        outcome = self._context.validation_definitions.add(definition).run(
            batch_parameters={"dataframe": frame.map(_inert)},
            expectation_parameters=parameters,
            result_format="COMPLETE",
        )
        return [_failure(result, suite, frame) for result in outcome.results if not result.success]

    def build_docs(self) -> None:
        # On a full disk it logs a traceback for each page, before it fails on the index.
        logging.getLogger("great_expectations.render.renderer.site_builder").setLevel(logging.CRITICAL)
        self._context.build_data_docs()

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


def _failure(result: Any, suite: str, frame: pd.DataFrame) -> Failure:
    config = result.expectation_config
    if not result.result:  # the expectation itself raised, which is no verdict on the data
        raise InputError(
            f"{suite_path(suite)}: {config.type} cannot run with {config.kwargs}; "
            f"the columns are {', '.join(frame.columns)}"
        )
    column = config.kwargs.get("column")
    rows = result.result.get("unexpected_index_list") or []
    return Failure(
        reason=(config.meta or {}).get("reason") or config.description or f"{column} fails {config.type}",
        critical=config.severity.value == "critical",
        rows={row: frame[column][row] if column else "" for row in rows},
        observed=result.result.get("observed_value"),
    )

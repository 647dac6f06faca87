"""A JSON file that holds one page in a benchmark's layout. Its cells stay exactly as they are."""

from pathlib import Path

from finreason.datasets.benchmarks import fields, parse_dataset
from finreason.documents.report import Excerpt
from finreason.errors import InputError
from finreason.files import parse_json


def read_record(name: str, content: bytes) -> Excerpt:
    entry = parse_json(content, Path(name))
    if isinstance(entry, list) and len(entry) == 1:
        entry = entry[0]
    if isinstance(entry, dict) and isinstance(entry.get("table", []), list) and "doc" not in entry:
        try:
            return Excerpt(fields.standard_page({"id": name, **entry}))
        except fields.Malformed as error:
            raise InputError(str(error)) from error
    pages = {record.page for record in parse_dataset(content, Path(name))}
    if len(pages) > 1:
        raise InputError(f"holds {len(pages)} pages; give one record, or use `finreason predict`")
    return Excerpt(pages.pop())

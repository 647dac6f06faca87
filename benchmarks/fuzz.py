"""Coverage-guided fuzzing under a memory cap. Needs atheris: `pip install atheris`.

python benchmarks/fuzz.py {program,numbers,readers} FOLDER [SECONDS]    (default: 600)

Anything but a FinreasonError is a finding, and so is a hang: it is printed once, and its input is saved in
FOLDER. A crash also ends the run. The last lines give the number of inputs.
"""

import io
import math
import resource
import signal
import sys
import traceback
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["finreason"]):  # it traces only what is first imported here
    from finreason import numeric, program
    from finreason.documents import numerals
    from finreason.errors import FinreasonError
    from finreason.readers import html, markdown, read_report_bytes, record, xlsx  # noqa: F401
    from finreason.readers.pdf.document import read_document

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from report_files import html_table, pdf, pdf_rows, workbook

MEMORY_BYTES, HANG_SECONDS = 2 << 30, 5
ROWS = [["(in millions)", "2023", "FY22"], ["Sales:"], ["Parts", "$1,250", "(98)"], ["Total", "5%", "-"]]
LINES = "".join("\t".join(row) + "\n" for row in ROWS)
BOOK = zipfile.ZipFile(io.BytesIO(workbook([*ROWS, ["Tax", 0.5, 7]], lambda s: s.merge_cells("A2:C2"))))
SHEET, STYLES = "xl/worksheets/sheet1.xml", "xl/styles.xml"


def programs(data):
    text = data.decode(errors="replace")
    parsed = program.parse(text.split("|") if "|" in text else text)
    assert program.parse(parsed.tokens()) == parsed
    result = program.execute(parsed, [["a, b", "1", "$ -7 ( 7 )"], ["c", "1e308", "1e308"], ["d", "-"]], True)
    assert result in ("yes", "no") or math.isfinite(result)


def numbers(data):
    text = data.decode(errors="replace")
    numeric.cell_value(text)
    for number in numeric.find_numbers(text):
        assert numeric.literal_value(number.text) == number.value
    if found := numerals.numeral(text):
        assert math.isfinite(found.value(".")) and math.isfinite(found.value(","))
        assert found.scale or numeric.literal_value(numerals.plain_value(text)) is not None


def with_part(name, xml):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for part in BOOK.namelist():
            archive.writestr(part, xml if part == name else BOOK.read(part))
    return stream.getvalue()


def rows(data):
    return [line.split("\t") for line in data.decode("cp1252", "ignore").split("\n")]


# A file's name, what makes the file from an input, and a first input. Containers are also fuzzed from within.
FORMATS = [
    ("a.csv", bytes, LINES.replace("\t", ";")),
    ("a.txt", bytes, LINES.expandtabs(16) + "It rose 5%."),
    ("a.md", bytes, "# Sales\n\n|Item|2023|\n|-|-|\n|*Parts*|1,250|\n\n```\nTax  5\n```"),
    ("a.html", bytes, html_table(["", ('colspan="2" rowspan="2"', "Year<sup>1</sup>")], *ROWS)),
    ("a.json", bytes, '{"pre_text": ["It rose 5%."], "post_text": [], "table": [["", "2023"], ["a", "5"]]}'),
    ("a.xlsx", bytes, workbook(ROWS)),
    ("a.xlsx", lambda data: with_part(SHEET, data), BOOK.read(SHEET)),
    ("a.xlsx", lambda data: with_part(STYLES, data), BOOK.read(STYLES)),
    ("a.pdf", bytes, pdf(pdf_rows(ROWS))),
    ("a.pdf", lambda data: pdf([data.decode("cp1252", "ignore")]), "\n".join(pdf_rows(ROWS))),
    ("a.pdf", lambda data: pdf(pdf_rows(rows(data))), LINES),
]


def readers(data):
    name, make, _ = FORMATS[sum(data[:1]) % len(FORMATS)]
    read_report_bytes(name, make(data[1:]))


TARGETS = {
    "program": (programs, ["exp(5%, const_m1), divide(#0, 1e3)", "table_sum(a, b, none)", "add(|1|2|)|EOF"]),
    "numbers": (numbers, ["$(1,250.5)(1)", "1.234,5 €", "−1.2e5bn", "fell -5% ( 5 % ) in 2019s", "const_m1"]),
    "readers": (readers, [seed for _, _, seed in FORMATS]),
}


def hung(*_):
    raise AssertionError(f"more than {HANG_SECONDS} s of processor time")


def main():
    (target, seeds), folder = TARGETS[sys.argv[1]], Path(sys.argv[2])
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for at, seed in enumerate(seeds):
        content = seed.encode() if isinstance(seed, str) else seed
        (folder / "corpus" / str(at)).write_bytes(bytes([at]) * (target is readers) + content)
    sys.modules["finreason.readers.pdf"].read_pdf = read_document  # in this process, to be traced
    seen = set()

    def run(data):
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)  # libFuzzer's own limit goes by the clock
        try:
            target(data)
        except FinreasonError:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (place := (frame.filename, frame.lineno)) not in seen:
                seen.add(place)
                (folder / f"finding-{len(seen)}").write_bytes(data)
                print(f"finding-{len(seen)}", traceback.format_exc(), file=sys.stderr)
        signal.setitimer(signal.ITIMER_PROF, 0)

    signal.signal(signal.SIGPROF, hung)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    options = [f"-max_total_time={(sys.argv[3:] or [600])[0]}", "-timeout=300", "-seed=1"]
    options += [f"-artifact_prefix={folder}/", "-print_final_stats=1", str(folder / "corpus")]
    atheris.Setup([sys.argv[0], *options], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()

import binascii
import gzip
import random

import pytest
from report_files import grid, html_table, read

from finreason.errors import InputError
from finreason.readers import limits

STATEMENT = """
                 WREN MILLS INC
             (Dollars in thousands)
<TABLE>
<CAPTION>
                              1996        1995
                            -------     -------
<S>                         <C>         <C>
Net sales ................  $ 6,410     $ 5,980
Net income (loss) ........      733         (41)
</TABLE>
"""
TABLE = [["", "1996", "1995"], ["Net sales", "6410", "5980"], ["Net income (loss)", "733", "-41"]]
NOISE = "".join(binascii.b2a_uu(random.Random(n).randbytes(45)).decode() for n in range(200))
PICTURE = f"\nbegin 644 mill.jpg\n{NOISE}`\nend\n"


def submission(*documents):
    parts = (
        f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>1\n<TEXT>{text}</TEXT>\n</DOCUMENT>\n"
        for kind, text in documents
    )
    return "<SEC-HEADER>\nFILED AS OF DATE:\t19970301\n</SEC-HEADER>\n" + "".join(parts)


def test_a_text_filing_is_read_and_its_attachments_are_not():
    content = submission(
        ("10-K", STATEMENT), ("EX-27", "\n<SALES>    6,410\n<CASH>     12\n"), ("GRAPHIC", PICTURE)
    )
    report = read("a.txt", content)
    (excerpt,) = report.excerpts
    assert [list(row) for row in excerpt.page.table] == TABLE
    assert content.splitlines()[int(excerpt.places[1][1].split()[1]) - 1].startswith("Net sales")
    assert excerpt.units[1][1] == "$ thousand"
    assert report.notes == ("Attachments that are not text were skipped: EX-27, GRAPHIC.",)


def test_a_table_and_an_attachment_cut_out_of_a_filing():
    (excerpt,) = read("a.txt", STATEMENT + PICTURE).excerpts
    assert ([list(row) for row in excerpt.page.table], excerpt.page.post_text) == (TABLE, ())


def test_each_html_document_stands_alone():
    table = html_table(["", "2021"], ["Sales", "5"])
    content = submission(("10-K", f"<p>(in millions)</p>{table}"), ("EX-13", table))
    assert [(excerpt.places[1][1], excerpt.units[1][1]) for excerpt in read("a.txt", content).excerpts] == [
        ("table 1, row 2, column 2", "million"),
        ("EX-13, table 1, row 2, column 2", ""),
    ]


def test_a_gzipped_file_is_read_by_its_inner_extension():
    content = b"| | 2021 |\n|-|-|\n| **Sales** | 5 |\n"
    assert grid("a.md.gz", gzip.compress(content)) == [["", "2021"], ["Sales", "5"]]


def test_the_size_limit_holds_for_the_unpacked_bytes():
    megabyte = gzip.compress(b"5" * 10**6)
    with pytest.raises(InputError, match=f"^a.csv.gz: more than {limits.FILE_BYTES:,} bytes when unpacked"):
        read("a.csv.gz", megabyte * 5000)
    with pytest.raises(InputError, match="damaged or cut short"):
        read("a.csv.gz", megabyte[:-20])

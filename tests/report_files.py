"""Small reports in each format, for tests."""

import io

import openpyxl

from finreason.readers import read_report_bytes


def read(name, content):
    return read_report_bytes(name, content.encode() if isinstance(content, str) else content)


def tables(name, content):
    return [excerpt for excerpt in read(name, content).excerpts if excerpt.page.table]


def only_table(name, content):
    (excerpt,) = tables(name, content)
    return excerpt


def grid(name, content):
    return [list(row) for row in only_table(name, content).page.table]


def html_table(*rows):
    """A cell is its content, or a pair of its attributes and its content."""

    def td(cell):
        return f"<td {cell[0]}>{cell[1]}</td>" if isinstance(cell, tuple) else f"<td>{cell}</td>"

    return "<table>" + "".join(f"<tr>{''.join(map(td, row))}</tr>" for row in rows) + "</table>"


def workbook(rows, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.title = "Income"
    for row in rows:
        book.active.append(row)
    edit(book.active)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def pdf_text(x, y, text, size=10, bold=False):
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{'B' if bold else 'F'} {size} Tf {x} {y} Td ({escaped}) Tj ET"


def pdf_rows(rows, top=700, columns=(72, 330, 410, 490)):
    return [
        pdf_text(x, top - 14 * at, text)
        for at, row in enumerate(rows)
        for x, text in zip(columns, row, strict=False)
        if text
    ]


PDF_PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def pdf(*pages, rotate=0):
    """Each page is a list of drawing operators."""
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    bold = font.replace("Helvetica", "Helvetica-Bold")
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        font,
    ]
    for at, page in enumerate(pages):
        stream = "\n".join(page)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 792 792] /Rotate {rotate} "
            f"/Resources << /Font << /F 3 0 R /B {bold} >> >> /Contents {5 + 2 * at} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    text, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(text))
        text += f"{number} 0 obj\n{body}\nendobj\n"
    entries = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    trailer = f"trailer << /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n0000000000 65535 f \n{entries}{trailer}".encode("cp1252")

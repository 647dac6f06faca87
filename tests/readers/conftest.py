import pytest

from finreason.readers import pdf
from finreason.readers.pdf.document import read_document


@pytest.fixture
def pdf_process():
    """For a test that reads PDFs as the product does, in a process of their own."""


@pytest.fixture(autouse=True)
def _pdfs_in_this_process(request, monkeypatch):
    if "pdf_process" not in request.fixturenames:  # hundreds of PDFs are read, and a process takes 0.2 s
        monkeypatch.setattr(pdf, "read_pdf", read_document)

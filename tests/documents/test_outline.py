from finreason.documents.outline import main_statements
from finreason.documents.page import Page
from finreason.documents.report import Excerpt, Report


def table(title, *labels):
    rows = [(label, "1") for label in (*labels, "a", "b", "c", "d")]
    return Excerpt(Page("", (("", "2024"), *rows)), title)


def test_the_main_statements_are_known_by_their_titles_or_their_lines():
    excerpts = (
        table("Balance Sheets (Parenthetical)", *"efghij"),
        table("Statements of Comprehensive Income"),
        table("Table of Contents", "Cash", "Total assets", "Total liabilities", "Retained earnings"),
        table("Effects on our Statements of Income", "Hedges"),
        table("Consolidated Statements of Earnings"),
        table("Leases"),
    )
    assert list(main_statements(Report("", "", excerpts)).items()) == [
        (4, "Income statement"),
        (2, "Balance sheet"),
        (1, "Comprehensive income"),
    ]

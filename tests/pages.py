from finreason.documents.page import Page
from finreason.features.page_view import PageView
from finreason.features.query import Exchange, Query
from finreason.features.vocabulary import Vocabulary
from finreason.models.decoding.choices import offer
from finreason.program import parse

PAGE = Page(
    "acme",
    (
        ("", "2021", "2020"),
        ("revenue", "$ 1200", "$ 1000"),
        ("income ( loss )", "30", "-23 ( 23 )"),
        ("margin", "5% ( 5 % )", "7% ( 7 % )"),
    ),
    ("rent was $ 8 million and $ 6 million in 2020 and 2021 , respectively .", "nothing to count here ."),
    ("revenue of $ 1200 was a record .",),
)
VOCABULARY = Vocabulary(("<pad>", "<unk>", "revenue", "<year>"), {})


def choices_for(question, *earlier, page=PAGE):
    """`earlier` are pairs of a question and its program."""
    view = PageView(page)
    history = tuple(Exchange.of(text, parse(program), view.page.table) for text, program in earlier)
    return offer(Query(view, question, history), list(range(view.fact_count)), VOCABULARY)

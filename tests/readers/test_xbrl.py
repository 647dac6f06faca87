import json

import pytest
from report_files import html_table, read

from finreason.documents.report import report_from_dict, report_to_dict
from finreason.documents.tags import Cover, Tag

HEADER = """<div style="display:none"><ix:header>
<ix:hidden><ix:nonNumeric name="dei:EntityCentralIndexKey">0000004217</ix:nonNumeric>
<ix:nonNumeric name="dei:DocumentFiscalYearFocus">2021</ix:nonNumeric>
<ix:nonNumeric name="dei:DocumentFiscalPeriodFocus">FY</ix:nonNumeric></ix:hidden>
<xbrli:context id="year"><xbrli:period><xbrli:startDate>2021-01-01</xbrli:startDate>
<xbrli:endDate> 2021-12-31 </xbrli:endDate></xbrli:period></xbrli:context>
<xbrli:context id="north"><xbrli:entity><xbrli:segment>
<xbrldi:explicitMember dimension="b:Region">w:North</xbrldi:explicitMember>
<xbrldi:explicitMember dimension="a:Product">w:Flour</xbrldi:explicitMember></xbrli:segment></xbrli:entity>
<xbrli:period><xbrli:instant>2021-12-31</xbrli:instant></xbrli:period></xbrli:context>
</ix:header></div>
<p><ix:nonNumeric name="dei:EntityRegistrantName">Wren <b>Mills</b></ix:nonNumeric>
<ix:nonNumeric name="dei:DocumentType">10-K</ix:nonNumeric>
<ix:nonNumeric name="dei:TradingSymbol">WREN</ix:nonNumeric>
<ix:nonNumeric name="dei:TradingSymbol">WREN27</ix:nonNumeric></p>"""


def fact(text, more="", context="year", name="us-gaap:Revenues"):
    return f'<ix:nonFraction name="{name}" contextRef="{context}" {more}>{text}</ix:nonFraction>'


def filing(*cells):
    return read(
        "a.htm", HEADER + html_table(["", ('colspan="3"', "2021")], ["Sales", *cells], ["Other", "1"])
    )


def test_the_cover_names_the_company_and_its_first_ticker():
    report = filing(fact("5"))
    assert report.cover == Cover("Wren Mills", "4217", "WREN", "10-K", "2021", "FY")
    assert report.notes == ()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (fact("1,250", 'scale="6"'), 1.25e9),
        (f"({fact('1,250.5', 'scale=3 sign=-')})", -1_250_500),
        (fact("1.250,5", 'format="ixt:num-comma-decimal"'), 1250.5),
        (fact("12.5", 'scale="-2"') + "%", 0.125),
        (fact("—", 'format="ixt:fixed-zero"'), 0),
        (fact(fact("7", name="w:Other")), 7),
    ],
)
def test_a_tags_value_is_in_whole_units(cell, value):
    assert filing(cell).excerpts[0].tags == (
        (1, 1, Tag("us-gaap:Revenues", "2021-01-01", "2021-12-31", "", value)),
    )


def test_an_instant_with_dimensions():
    ((_, _, tag),) = filing(fact("5", context="north")).excerpts[0].tags
    assert tag[1:4] == ("", "2021-12-31", "a:Product=w:Flour b:Region=w:North")


def test_a_tag_stays_with_a_figure_that_is_split_over_cells():
    excerpt = filing("$", "(" + fact("5", "sign=-"), ")").excerpts[0]
    assert [(excerpt.page.table[row][column], tag.value) for row, column, tag in excerpt.tags] == [("-5", -5)]


@pytest.mark.parametrize(
    "cell", [fact("5") + " - " + fact("7"), fact("5", context="none"), fact("5", 'scale="x"'), fact("five")]
)
def test_a_cell_that_is_not_one_sound_fact_has_no_tag(cell):
    assert filing(cell).excerpts[0].tags == ()


def test_tags_survive_json_and_can_be_stripped():
    report = filing(fact("5"))
    assert report_from_dict(json.loads(json.dumps(report_to_dict(report)))) == report
    assert (report.untagged().cover, report.untagged().excerpts[0].tags) == (Cover(), ())

"""The page, in real Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from finreason.ops.log.prediction_log import PredictionLog

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=document.title=1><b>Fees</b>"
TOKEN = "a-token-of-some-length"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture
def page():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("FINREASON_REQUIRE_BROWSER") else pytest.skip)("no chromium on PATH")
    expect.set_options(timeout=60_000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser,
    ):
        yield browser.new_page()


def test_drop_ask_see_the_cells_and_judge(page, start_service, bundle, report):
    _, address = start_service("--model", bundle, FINREASON_TOKEN=TOKEN)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)

    page.set_input_files("#file", {"name": "empty.csv", "mimeType": "text/csv", "buffer": b""})
    page.get_by_label("Access token").fill(TOKEN)
    page.get_by_role("button", name="Unlock").click()
    expect(page.get_by_role("alert")).to_have_text("empty.csv: the file is empty")

    page.evaluate(DROP, ["<i>results.csv", f"{report}{MARKUP},5,4\n"])
    expect(page.locator("#file-name")).to_have_text("<i>results.csv")
    expect(page.get_by_role("rowheader", name=MARKUP)).to_be_visible()

    page.get_by_label("Question", exact=True).fill("What was the change in revenue from 2023 to 2024?")
    page.keyboard.press("Enter")
    card = page.locator(".answer").first
    expect(card).to_be_visible()
    log = PredictionLog()
    (logged,) = log.answers()
    expect(card.locator(".display")).to_have_text(logged.answer.display)
    shown = log.report(logged.report_id).excerpts[0].shown
    cited = sorted({(item.row, item.column) for item in logged.answer.evidence if item.kind == "cell"})
    assert cited
    expect(page.locator("td.used")).to_have_text([shown[row][column] for row, column in cited])

    card.get_by_role("button", name="Right").click()
    expect(card.get_by_role("status")).to_have_text("Marked right.")
    assert log.feedback()[0].right
    card.get_by_role("button", name="Wrong").click()
    expect(card.get_by_label("Correction")).to_be_focused()
    page.get_by_role("cell", name="210").click()
    page.keyboard.type("/")
    page.get_by_role("cell", name="$1,250").click()
    page.keyboard.press("Enter")
    expect(card.get_by_role("status")).to_have_text("Corrected to divide(210, 1250)")
    assert [(item.right, item.program) for item in log.feedback()] == [(False, "divide(210, 1250)")]

    page.get_by_label("Question", exact=True).fill(f"And {MARKUP}?")
    page.get_by_role("button", name="Follow up").click()
    expect(card.locator(".question")).to_have_text(f"And {MARKUP}?")
    assert log.answers()[-1].earlier == (logged.id,)

    assert (page.locator("img, b, i").count(), page.title(), errors) == (0, "finreason", [])
    assert all(re.match(f"{address}/|data:", url) for url in requests)

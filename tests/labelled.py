"""Small labelled files for the data tests."""

import json

TABLE = [["", "2009", "2008"], ["net sales", "$ 680", "$ 774"], ["other income", "-23 ( 23 )", "12"]]
TEXT = ["rent was $ 41 million in 2009 and $ 37 million in 2008 .", "margins rose to 14.5% ( 14.5 % ) ."]


def entry(name="q", program="subtract(680, 774)", exe_ans=-94.0, page="ACME/2009/page_1.pdf", **qa):
    """One question in FinQA's layout. Pages of different names differ in content."""
    question = {"question": "what was the change in net sales?", "program": program, "exe_ans": exe_ans}
    fields = {"filename": page, "pre_text": TEXT, "table": TABLE, "post_text": [f"see {page.strip('.pdf')}"]}
    return {"id": name, **fields, "qa": {**question, **qa}}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path

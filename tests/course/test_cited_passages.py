import pandas as pd

from helpers.answering import Answer
from helpers.course.plots.answering import cited_passages


def test_highlights_by_offsets_and_keeps_text_as_text():
    quote = "It costs $5 <script>."
    docs = pd.DataFrame({"doc_id": ["<u>a"], "text": [f"{quote} {quote} After."]})
    start, end = len(quote) + 1, 2 * len(quote) + 1
    cited = pd.DataFrame([{"chunk_id": "<u>a#1", "doc_id": "<u>a", "start": start, "end": end}])
    shown = cited_passages("<script>?", Answer(quote, "answered", cited, ["<img>#9"], ""), docs)
    assert shown.html.count("<mark") == 1
    assert "</b></mark> After." in shown.html
    assert not any(raw in shown.html for raw in ("<script", "<img", "<u>a", "$"))
    assert "[<img>#9] is not one of the sources" in shown.text

import pytest

from helpers.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        [],
        ["Mr. Ames paid 3.50.", " ", "Then he left"],
        ["The U.S. Senate met.", "\n", "Why?", " ", '"Money."', " ", "Yes!"],
        ["A title", "\r\n\r\n", "A wrapped\nline."],
        ["Steps:", "\n", "1. Open it", "\n", "- Close it"],
        ["第一句。", "", "“第二句！”", "", "第三句"],
    ],
)
def test_sentences_are_found_without_the_space_between(sentences):
    text = f" {''.join(sentences)}\n"
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences[::2]

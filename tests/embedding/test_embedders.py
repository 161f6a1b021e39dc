import pytest

from helpers.embedding import embed_texts, get_embedder


def test_the_default_is_minilm():
    assert embed_texts.fingerprint == get_embedder().fingerprint
    assert embed_texts.fingerprint == get_embedder("minilm", corpus=["ignored"]).fingerprint
    assert 0 < embed_texts.min_score < 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("bert", {}, "minilm, lsa, server"),
        ("lsa", {}, "corpus=texts"),
        ("lsa", {"corpus": "one string"}, "corpus must be a list"),
        ("lsa", {"corpus": [], "folder": "x"}, "folder"),
        ("minilm", {"model": "x"}, "server"),
        ("server", {"model": "x"}, "no default"),
    ],
)
def test_bad_choices_say_what_to_do(name, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        get_embedder(name, **options)

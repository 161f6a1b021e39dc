import pytest

from helpers.embedding import get_embedder
from helpers.server import ServerError
from tests.server.mock import Reply, chat_reply, working


def batches(mock):
    return [body["input"] for _, _, body in mock.requests]


def test_chat_sends_the_prompt_and_returns_the_text(mock, client):
    assert client.chat("¿Qué?", max_tokens=9) == "Hello."
    [(path, headers, body)] = mock.requests
    assert path == "/v1/chat/completions"
    assert "Authorization" not in headers
    assert body["messages"] == [{"role": "user", "content": "¿Qué?"}]
    assert (body["model"], body["temperature"], body["max_tokens"]) == ("tiny", 0, 9)


def test_a_reply_in_parts_is_joined(mock, client):
    mock.queued = [chat_reply([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}])]
    assert client.chat("?") == "ab"


def test_a_reply_cut_at_the_token_limit_comes_with_a_warning(mock, client):
    mock.queued = [chat_reply("Half an ans", "length")]
    with pytest.warns(UserWarning, match="cut off"):
        assert client.chat("?") == "Half an ans"


def test_a_model_that_refuses_a_temperature_is_asked_without(mock, client):
    mock.queued = [Reply({"error": "temperature is not supported"}, 400)]
    with pytest.warns(UserWarning, match="may vary"):
        assert client.chat("?") == "Hello."
    assert "temperature" not in mock.requests[1][2]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (chat_reply(None), "empty"),
        (chat_reply(" ", "length"), "empty.*length"),
        (chat_reply(7), "no chat message"),
        (Reply({"choices": []}), "no chat message"),
        (Reply([]), "no chat message"),
        (Reply(b""), "is empty"),
        (Reply(b'{"choices": [{"mess'), "cut off or is not JSON"),
    ],
)
def test_unusable_chat_replies(mock, client, reply, message):
    mock.queued = [reply]
    with pytest.raises(ServerError, match=message):
        client.chat("?")


def test_vectors_are_put_back_in_order_and_blanks_are_not_sent(mock, client):
    assert client.embeddings(["a", " ", "ccc"]).tolist() == [[1, 1], [0, 0], [3, 1]]
    assert batches(mock) == [["a", "ccc"]]
    assert client.embeddings([""]).tolist() == [[0, 0]]


def test_batches_are_limited_in_count_and_size(mock, client):
    client.embeddings(["a"] * 70)
    client.embeddings(["a" * 40_000] * 3)
    assert list(map(len, batches(mock))) == [64, 6, 2, 1]


@pytest.mark.parametrize("status", [400, 413, 422])
def test_a_servers_lower_limit_is_learnt_once(mock, client, status):
    mock.respond = lambda body: working(body) if len(body["input"]) <= 10 else Reply(b"", status)
    lengths = list(range(1, 101))
    assert client.embeddings(["a" * length for length in lengths])[:, 0].tolist() == lengths
    assert [len(batch) for batch in batches(mock) if len(batch) > 10] == [64, 32, 16]


def test_a_text_that_is_refused_alone_ends_the_splitting(mock, client):
    mock.respond = lambda body: Reply(b"input is too long", 400)
    with pytest.raises(ServerError, match="input is too long"):
        client.embeddings(["a"] * 8)
    assert list(map(len, batches(mock))) == [8, 4, 2, 1]


@pytest.mark.parametrize(
    "items",
    [
        [],
        [(0, [1])],
        [(0, [1]), (0, [1])],
        [(0, [1]), (1, [1, 2])],
        [(0, []), (1, [])],
        [(0, [1]), (1, [None])],
        [(0, [1]), (1, "AACAPw==")],
    ],
)
def test_unusable_vectors(mock, client, items):
    mock.queued = [Reply({"data": [{"index": i, "embedding": vector} for i, vector in items]})]
    with pytest.raises(ServerError, match="each of 2 texts"):
        client.embeddings(["a", "b"])


def test_the_server_embedder_is_cached_by_model(mock):
    for model in ["one", "one", "two"]:
        assert get_embedder("server", base_url=mock.url, model=model)(["ab"]).tolist() == [[2, 1]]
    assert [body["model"] for _, _, body in mock.requests] == ["one", "two"]

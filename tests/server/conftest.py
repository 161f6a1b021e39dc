import pytest

from helpers.server import KEY_VARIABLE, Client
from tests.server.mock import serving


@pytest.fixture
def mock(monkeypatch, tmp_path):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setenv("WORKBOOK_CACHE", str(tmp_path))
    with serving() as server:
        yield server


@pytest.fixture
def client(mock):
    return Client(mock.url, "tiny")

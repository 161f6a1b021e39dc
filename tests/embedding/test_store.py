import os
import random
import sqlite3
import subprocess
import sys
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from helpers.embedding import embed_batched
from helpers.embedding.store import keep_newest_stores, store_path
from tests.embedding.toy import Toy, numbered

pytestmark = pytest.mark.filterwarnings("error")
TEXTS = numbered(200)
IMPORTS = """
import os, sys
from helpers.embedding import embed_batched, store
from tests.embedding.toy import Toy, numbered
"""


def newly_embedded(texts, **options):
    """Embed `texts`, check the vectors, and return the texts that the cache did not have."""
    toy = Toy(**options)
    np.testing.assert_array_equal(embed_batched(texts, toy), toy.expected(texts), strict=True)
    return toy.embedded


def start(code, *args):
    command = [sys.executable, "-c", IMPORTS + code, *args]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], encoding="utf-8", **pipes)


def execute(sql):
    with closing(sqlite3.connect(store_path("toy 1"))) as connection, connection:
        connection.execute(sql)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_only_new_texts_are_embedded_again(dtype):
    texts = [*numbered(2000), "", "\ud800", "a\0b"]
    assert newly_embedded(texts, dtype=dtype) == texts
    assert newly_embedded(["edited", *texts[:5:-1]], dtype=dtype) == ["edited"]


def test_another_model_never_gets_these_vectors():
    newly_embedded(TEXTS)
    assert newly_embedded(TEXTS, fingerprint="toy 2", width=3) == TEXTS


def test_nothing_is_saved_without_a_fingerprint(cache):
    newly_embedded(TEXTS, fingerprint=None)
    assert not cache.exists()


def test_any_fingerprint_stays_inside_the_cache(cache):
    assert store_path("../../C:\\x/模型").parent == cache / "vectors"


def test_a_model_that_changed_under_its_fingerprint_is_refused_and_not_saved():
    newly_embedded(TEXTS)
    with pytest.raises(ValueError, match=r"delete .*\.sqlite"):
        embed_batched([*TEXTS, "new"], Toy(width=3))
    assert newly_embedded([*TEXTS, "new"]) == ["new"]


def test_two_processes_write_at_once():
    code = """
print("ready", flush=True)
input()
embed_batched(numbered(100) + numbered(200, sys.argv[1]), Toy(), batch_size=5)
"""
    writers = [start(code, name) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    assert [writer.communicate()[1].count("Warning") for writer in writers] == [0, 0]
    assert newly_embedded(numbered(100) + numbered(200, "a") + numbered(200, "b")) == []


def test_a_kill_in_mid_write_keeps_the_finished_batches():
    code = """
connect = store.VectorStore._connect

def stall_in_third_batch(self, path):
    connection = connect(self, path)
    connection.execute("PRAGMA cache_size = 1")  # so that half-written pages reach the file
    inserts = []

    def watch(statement):
        inserts.extend([1] * statement.startswith("INSERT"))
        if len(inserts) == 180:
            print("writing", flush=True)
            input()

    connection.set_trace_callback(watch)
    return connection

store.VectorStore._connect = stall_in_third_batch
embed_batched(numbered(200), Toy(width=384))
"""
    with start(code) as writer:
        assert writer.stdout.readline() == "writing\n"
        writer.kill()
    assert Path(f"{store_path('toy 1')}-journal").exists()
    assert newly_embedded(TEXTS, width=384) == TEXTS[128:]


@pytest.mark.skipif(sys.platform == "win32", reason="limits on file size are POSIX")
def test_running_out_of_space_warns_finishes_and_keeps_the_finished_batches():
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (350_000, 350_000))
print(len(embed_batched(numbered(200), Toy(width=384))))
"""
    out, err = start(code).communicate()
    assert out == "200\n"
    assert err.count("are not being saved") == 1
    assert newly_embedded(TEXTS, width=384) == TEXTS[128:]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 99,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b"CREATE TABLE", b"CR\xffATE TABLE"),
        lambda data: data.replace(b"itemsize", b"itemsizf"),
    ],
)
def test_a_damaged_file_is_rebuilt_with_a_notice(damage):
    newly_embedded(TEXTS)
    path = store_path("toy 1")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.warns(UserWarning, match="damaged.*rebuilt"):
        assert newly_embedded(TEXTS) == TEXTS
    assert newly_embedded(TEXTS) == []


@pytest.mark.parametrize(
    "change",
    [
        "vector = zeroblob(32)",
        "vector = substr(vector, 2)",
        "vector = 'text'",
        "vector = NULL",
        "itemsize = 8",
    ],
)
def test_a_damaged_row_alone_is_rebuilt(change):
    newly_embedded(TEXTS)
    execute(f"UPDATE vectors SET {change} WHERE rowid = 3")
    with pytest.warns(UserWarning, match=r"damaged vectors \(1\)"):
        assert newly_embedded(TEXTS) == [TEXTS[2]]
    assert newly_embedded(TEXTS) == []


@pytest.mark.parametrize("seed", range(20))
def test_flipped_bytes_never_give_a_wrong_vector(seed):
    newly_embedded(TEXTS)
    data, rng = bytearray(store_path("toy 1").read_bytes()), random.Random(seed)
    for _ in range(40):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    store_path("toy 1").write_bytes(data)
    with warnings.catch_warnings(action="ignore"):
        assert newly_embedded(TEXTS)


def test_a_newer_format_is_reported_and_left_alone():
    newly_embedded(TEXTS)
    execute("PRAGMA user_version = 2")
    before = store_path("toy 1").read_bytes()
    with pytest.warns(UserWarning, match="version 2"):
        assert newly_embedded(TEXTS) == TEXTS
    assert store_path("toy 1").read_bytes() == before


def test_an_unwritable_cache_warns_once_and_goes_on(cache):
    cache.write_bytes(b"a file where the folder should be")
    with pytest.warns(UserWarning, match="WORKBOOK_CACHE") as caught:
        assert newly_embedded(TEXTS) == TEXTS
    assert len(caught) == 1


def test_tidying_touches_only_its_own_family(cache):
    for fingerprint in ["toy 1", "lsa 1", "lsa 2", "lsa 3"]:
        newly_embedded(["a"], fingerprint=fingerprint)
    keep_newest_stores("lsa", 2)
    assert sorted(path.name[:3] for path in (cache / "vectors").iterdir()) == ["lsa", "lsa", "toy"]


def test_large_stores_go_sooner_but_never_the_newest_or_the_one_in_use(cache):
    fingerprints = ["lsa 1", "lsa 2", "lsa 3", "lsa 4"]
    for age, fingerprint in enumerate(fingerprints):
        newly_embedded(["a"], fingerprint=fingerprint)
        os.utime(store_path(fingerprint), (1000 - age, 1000 - age))
    size = store_path("lsa 1").stat().st_size
    for most_bytes, kept in (2 * size, "124"), (1, "14"):
        keep_newest_stores("lsa", 32, most_bytes, in_use="lsa 4")
        assert "".join(name[-1] for name in fingerprints if store_path(name).exists()) == kept

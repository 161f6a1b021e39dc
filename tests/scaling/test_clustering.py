import numpy as np
import pytest

from helpers.embedding import unit_rows
from helpers.scaling import kmeans

VECTORS = np.random.default_rng(0).normal(size=(300, 5))


def test_labels_name_the_nearest_centroid_and_steps_improve_the_fit():
    fits = []
    for steps in (0, 1, 10):
        centroids, labels = kmeans(VECTORS, 6, steps=steps)
        scores = unit_rows(VECTORS) @ centroids.T
        np.testing.assert_array_equal(labels, scores.argmax(axis=1))
        np.testing.assert_allclose(np.linalg.norm(centroids, axis=1), 1, atol=1e-6)
        fits.append(scores.max(axis=1).mean())
    assert fits[0] < fits[1] < fits[2]


def test_the_seed_decides_the_result():
    first, again, other = (kmeans(VECTORS, 6, seed=seed)[1].tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_idle_centroids_are_put_back_to_work():
    vectors = [[1, 0, 0]] * 50 + [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert len(set(kmeans(vectors, 3)[1][49:52])) == 3


@pytest.mark.parametrize("clusters", [0, 301])
def test_impossible_counts_are_refused(clusters):
    with pytest.raises(ValueError, match="clusters"):
        kmeans(VECTORS, clusters)

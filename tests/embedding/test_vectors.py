import numpy as np
import pytest

from helpers.embedding import unit_rows


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_rows_of_any_size_get_length_one_and_zero_rows_stay(scale):
    vectors = np.array([[3.0, -4.0], [0.0, 0.0]]) * scale
    np.testing.assert_allclose(unit_rows(vectors), [[0.6, -0.8], [0, 0]])
    assert vectors[0, 0] == 3 * scale


def test_dtypes_and_empty_shapes():
    assert unit_rows(np.ones((1, 2), np.float32)).dtype == np.float32
    assert unit_rows(np.int8([[-128, 0]])).tolist() == [[-1.0, 0.0]]
    assert unit_rows(np.ones((2, 0))).shape == (2, 0)
    assert unit_rows([]).shape == (0, 0)


@pytest.mark.parametrize("bad", [[1, 2], [[1], [1, 2]], [[1], [np.inf]], [["1"]], [[1j]], None])
def test_anything_but_a_finite_matrix_is_refused(bad):
    with pytest.raises(ValueError, match="vectors"):
        unit_rows(bad)

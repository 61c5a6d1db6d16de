"""The bundled tables load whole, and the generators draw what they promise."""

import numpy as np
import pytest

from knnb import datasets


def test_penguins_keep_their_missing_cells():
    penguins = datasets.load_penguins()
    assert penguins["species"].value_counts().to_dict() == {
        "Adelie": 152,
        "Gentoo": 124,
        "Chinstrap": 68,
    }
    assert penguins[["body_mass_g", "sex"]].isna().sum().tolist() == [2, 11]


def test_messages_are_text_and_appear_once():
    sms = datasets.load_sms_spam()
    assert sms["text"].is_unique
    assert all(isinstance(text, str) for text in sms["text"])
    assert set(sms["label"]) == {"ham", "spam"}
    assert set(sms["text"]) == set(datasets.load_sms_spam(repeats=True)["text"])


def test_votes_have_three_answers():
    assert set(datasets.load_votes().drop(columns="party").to_numpy().ravel()) == {"y", "n", "?"}


def test_each_load_is_a_fresh_table():
    changed = datasets.load_ames()
    changed["sale_price"] = 0
    assert (datasets.load_ames()["sale_price"] > 0).all()


def test_gaussians_have_the_given_means_and_correlation():
    X, y = datasets.make_gaussians(20_000, [[-1, 0], [1, 3]], correlation=0.6, random_state=0)
    np.testing.assert_allclose(X[y == 1].mean(axis=0), [1, 3], atol=0.05)
    np.testing.assert_allclose(np.cov(X[y == 0].T), [[1, 0.6], [0.6, 1]], atol=0.05)


@pytest.mark.parametrize(
    ("means", "correlation", "message"),
    [([-1, 1], 0, "one row for each class"), ([[0, 0, 0]], -0.6, "between -0.5 and 1")],
)
def test_impossible_gaussians_are_refused(means, correlation, message):
    with pytest.raises(ValueError, match=message):
        datasets.make_gaussians(4, means, correlation=correlation)


def test_noise_has_the_given_size_and_follows_the_seed():
    X, y = datasets.make_noisy_curve(5000, noise=0.5, random_state=0)
    assert np.std(y - np.sin(X[:, 0])) == pytest.approx(0.5, abs=0.02)
    wider = datasets.add_noise_features(X, 2, random_state=1)
    np.testing.assert_array_equal(wider[:, :1], X)
    np.testing.assert_array_equal(wider, datasets.add_noise_features(X, 2, random_state=1))


@pytest.mark.parametrize(
    ("name", "shape"),
    [("penguins", (344, 8)), ("votes", (435, 17)), ("ames", (2930, 9)), ("udhr", (600, 3))],
)
def test_tables_have_their_documented_shapes(name, shape):
    assert getattr(datasets, f"load_{name}")().shape == shape

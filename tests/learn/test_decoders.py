import math

import numpy as np
import pytest

from boundkit import InputError
from boundkit.reductions.decoders import LOSSES, Decoder
from boundkit.reductions.designs import make_code

BY_HAND = {
    "exponential": lambda z: math.exp(-z),
    "logistic": lambda z: math.log(1 + math.exp(-z)),
    "hinge": lambda z: max(1 - z, 0),
    "squared": lambda z: (1 - z) ** 2,
}
CODES = [make_code("dense", 5, 0), make_code("sparse", 5, 0), make_code("all_pairs", 12)]


def scores_for(code, rows=6):
    return 2 * np.random.default_rng(0).normal(size=(rows, code.shape[1]))


def summed(cost, code, scores):
    return np.array(
        [[sum(map(cost, word, row, strict=True)) for word in code.tolist()] for row in scores.tolist()]
    )


@pytest.mark.parametrize("code", CODES)
def test_costs_follow_their_definitions(code):
    scores = scores_for(code)
    assert Decoder(code, "l1").costs(scores) == pytest.approx(summed(lambda m, f: abs(f - m), code, scores))
    for zeros, price in ("ignore", 0), ("half", 1):
        wrong = summed(lambda m, f, price=price: m * f < 0 if m else price / 2, code, scores)
        assert np.array_equal(Decoder(code, "hamming", zeros=zeros).costs(scores), wrong)
        for name, loss in BY_HAND.items():
            expected = summed(lambda m, f, L=loss, price=price: L(m * f) * (1 if m else price), code, scores)
            assert Decoder(code, "loss", loss=name, zeros=zeros).costs(scores) == pytest.approx(expected)


def test_loss_weighted_decoding_discounts_a_column_that_is_often_wrong():
    code, scores = [[1, 1, 0], [-1, -1, 1]], [[1.0, -3.0, 1.0]]
    assert Decoder(code, "loss").decode(scores) == [1]
    decoder = Decoder(code, "loss_weighted", accuracies=[[0.9, 0.1, 0.7], [1, 0.5, 0.5]])
    assert decoder.costs(scores)[0] == pytest.approx([0.1 * 4, 0.5 * 2])
    assert decoder.decode(scores) == [0]


def test_a_correcting_classifier_silences_a_match_that_does_not_concern_the_row():
    decoder = Decoder(make_code("cc", 3), "correcting")
    # 0 beats 1, 2 beats 0 and 1 beats 2: a cycle, in which the last pair is the likeliest.
    scores = [[0.9, -0.2, 0.1, -3, 0, 0.5]]
    assert decoder.costs(scores).tolist() == [[0, -0.75, -0.5]]
    assert decoder.decode(scores) == [1]


def test_ties_go_to_the_larger_margin_and_then_to_the_first_class():
    decoder = Decoder(make_code("one_per_class", 3), "hamming")
    assert decoder.decode([[1, 2, -1], [-3, -2, -1], [-1, 2, 2], [0, 0, 0]]).tolist() == [1, 2, 1, 0]


def test_zeros_that_cost_a_half_can_misread_a_row_on_which_no_column_is_wrong():
    code, output = [[1, 1, 1, 1], [1, -1, -1, -1], [-1, 0, 0, 0]], [[-1, 1, 1, 1]]
    assert Decoder(code, zeros="ignore").decode(output) == [2]
    assert Decoder(code, zeros="half").decode(output) == [0]


@pytest.mark.parametrize("loss", LOSSES)
def test_huge_scores_are_decoded(loss):
    code = make_code("bch", 9)
    assert Decoder(code, "loss", loss=loss).decode(code * 1e6).tolist() == list(range(9))


@pytest.mark.parametrize("code", [*CODES, make_code("dense", 40, 0)])
def test_a_rows_costs_are_the_same_to_the_last_bit_in_any_batch(code):
    scores = scores_for(code, 37)
    for decoding in ("l1", "loss", "loss_weighted"):
        decoder = Decoder(code, decoding, loss="exponential")
        alone = np.vstack([decoder.costs(row[None]) for row in scores])
        assert np.array_equal(alone, decoder.costs(np.asfortranarray(scores)))


def test_refusals():
    code = make_code("ordinal", 3)
    with pytest.raises(InputError, match="unknown decoding 'euclid'; choose from hamming"):
        Decoder(code, "euclid")
    with pytest.raises(InputError, match="needs the 'cc' code"):
        Decoder(code, "correcting")
    with pytest.raises(InputError, match="accuracies must be 3 × 2"):
        Decoder(code, "loss_weighted", accuracies=[[1, 2]] * 3)
    with pytest.raises(InputError, match=r"scores\[0\]\[1\] is nan"):
        Decoder(code, "l1").decode([[0, math.nan]])
    with pytest.raises(InputError, match="rows × 2"):
        Decoder(code).decode([[1, 1, 1]])

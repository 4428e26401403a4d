"""A code with its decoder, and which bounds that decoder admits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.reductions import row_distances
from boundkit.reductions.decoders import LOSSES, Decoder

# Costs this close, relative to their size, may be ordered otherwise by a model that computes in float32.
COST_ROUNDING = 1e-5


def one_per_class(k: int, columns: int) -> Integers:
    """Two classes may share one column, which is then the second's."""
    return (2 * np.eye(k, dtype=int) - 1)[:, -columns:]


@dataclass(frozen=True)
class Coding:
    """A code and its decoder. Classes may share a codeword, as in scikit-learn; the decoder has it once."""

    code: Integers
    decoder: Decoder

    @classmethod
    def of(cls, code: Integers, decoding: str, loss: str = "hinge") -> Coding:
        first = np.sort(np.unique(code, axis=0, return_index=True)[1])
        # A decoder needs two codewords. The opposite of the only one belongs to no class.
        words = code[first] if len(first) > 1 else np.vstack([code[0], -code[0]])
        return cls(code, Decoder(words, decoding, loss=loss))

    @cached_property
    def word_of(self) -> Integers:
        """For each class, its row of the decoder's code."""
        place = {word.tobytes(): row for row, word in enumerate(self.decoder.code)}
        return np.array([place[word.tobytes()] for word in self.code.astype(self.decoder.code.dtype)])

    @cached_property
    def owners(self) -> Integers:
        """For each codeword, the first class that has it."""
        return (self.word_of == np.arange(len(self.decoder.code))[:, None]).argmax(axis=1)

    @cached_property
    def distances(self) -> Integers:
        """From each class to its nearest, zeros ignored."""
        apart = row_distances(self.decoder.code)[np.ix_(self.word_of, self.word_of)]
        np.fill_diagonal(apart, self.code.shape[1])
        return np.min(apart, axis=1)

    @property
    def even_zeros(self) -> bool:
        return bool(np.ptp(np.count_nonzero(self.code, axis=1)) == 0)

    @cached_property
    def takes_the_largest(self) -> bool:
        """With one column for each class, these decoders and their way with ties choose the largest score."""
        is_plain = self.decoder.decoding in ("hamming", "l1", "loss")
        return is_plain and np.array_equal(self.code, one_per_class(len(self.code), len(self.code)))

    def decode(self, scores: Floats) -> Integers:
        if self.takes_the_largest:
            return np.argmax(scores, axis=1)
        return self.owners[self.decoder.decode(scores)]

    def could_choose(self, scores: Floats, predicted: Integers) -> Booleans:
        """Whether the predicted class has the least cost, so that at most a tie was broken another way."""
        if self.takes_the_largest and (self.decode(scores) == predicted).all():
            return np.ones(len(predicted), dtype=bool)
        costs = self.decoder.costs(scores)[:, self.word_of]
        least = costs.min(axis=1)
        slack = 0 if self.decoder.decoding == "hamming" else COST_ROUNDING * np.abs(least)
        return costs[np.arange(len(costs)), predicted] <= least + slack

    @property
    def loss(self) -> Callable[[Floats], Floats] | None:
        """The loss of a margin, if the decoder is one that the bound for loss-based decoding covers."""
        decoder = self.decoder
        if decoder.decoding == "l1" and self.code.all():
            return lambda margins: 1 - np.clip(margins, -1, 1)  # beyond ±1 a score costs every class the same
        if decoder.decoding == "loss" and (decoder.zeros == "ignore" or self.even_zeros):
            return LOSSES[decoder.loss]
        return None

    @property
    def scale_free(self) -> bool:
        """Whether it chooses the nearest codeword of +1 and -1, which scaling the scores does not change."""
        return self.loss is LOSSES["squared"] and bool(self.code.all())

    @property
    def by_theorems(self) -> bool:
        """Whether it decodes as Theorems 5 and 6 ask."""
        return self.decoder.decoding == "hamming" and (self.decoder.zeros == "ignore" or self.even_zeros)

    @property
    def decoding(self) -> str:
        decoder = self.decoder
        half = " (zeros half)" * (decoder.zeros == "half" and not self.even_zeros)
        return {
            "hamming": f"Hamming{half}",
            "l1": "L1",
            "loss": f"{decoder.loss} loss{half}",
            "loss_weighted": "loss-weighted",
            "correcting": "correcting classifiers",
        }[decoder.decoding]

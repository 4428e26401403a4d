"""Ways to build a multiclass classifier out of binary ones: pairwise schemes, codes and decoders.

Everything here works on arrays, and trains nothing. There are k classes, numbered from 0. A *match* is the
decision of the classifier for one pair of classes, and a *tournament* is the outcome of all the matches on
one row.
"""

from boundkit.reductions.codes import as_code, hamming_decode, hamming_distances, row_distances
from boundkit.reductions.decoders import DECODING_NAMES, LOSSES, Decoder
from boundkit.reductions.designs import CODE_NAMES, make_code
from boundkit.reductions.laws import Law
from boundkit.reductions.outcomes import Judge, Outcomes, all_tournaments, pairs
from boundkit.reductions.schemes import SCHEME_NAMES, Chances, Scheme, make_scheme

__all__ = [
    "CODE_NAMES",
    "DECODING_NAMES",
    "LOSSES",
    "SCHEME_NAMES",
    "Chances",
    "Decoder",
    "Judge",
    "Law",
    "Outcomes",
    "Scheme",
    "all_tournaments",
    "as_code",
    "hamming_decode",
    "hamming_distances",
    "make_code",
    "make_scheme",
    "pairs",
    "row_distances",
]

"""What is known of each letter at one place in a text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from boundkit.kernel.language.terms import Term


class Sort(StrEnum):
    NUMBER = "number"  # a real one
    VECTOR = "vector"
    MATRIX = "matrix"
    FUNCTION = "function"
    SET = "set"
    EVENT = "event"
    OTHER = "object"  # a complex number, a string, a law, a member of a group: no arithmetic is known of it


@dataclass(frozen=True)
class Symbol:
    sort: Sort | None = None
    indices: int = 0  # the subscripts with which it has that sort: 1 if each x_t is a vector
    gives: Sort | None = None  # the values of a function, or the elements of a set
    integer: bool | None = None  # False where it is said to be real
    random: bool | None = None  # False where it is said to be constant
    made_of: frozenset[str] | None = None  # if it is defined: the letters through which it may be random
    tied_to: frozenset[str] = frozenset()  # the letters of its description: the h of "the loss of h"
    conditioned: bool = False  # a formula in scope says something of it for some outcomes only
    iterate: bool = False  # its superscripts are indices
    harmonic: bool = False  # H_n stands beside a sum of reciprocals up to n
    stated: bool = False  # the user or the text gave the sort, and it is no guess
    size: Term | None = None  # the d of a vector in R^d
    declared: bool = False  # it was the user, by an option or a comment
    fully_stated: bool = False  # the user gives it a range, or the text says "for all real x"
    called: bool | None = None  # it is applied to arguments nearby; False where it only stands in arithmetic
    arbitrary: bool = False  # it stands for any value: "for all x", "let X be a random variable"
    unusual: bool = False  # words say that H is not Shannon's, I no identity, or p(y | x) a chain's kernel
    functional: bool = False  # it is a function, a density or a random variable, whose norms are integrals
    described: bool = False  # words or formulas that were not read may narrow it or fix it


@dataclass(frozen=True)
class Customs:
    """What a paper settles once, in words."""

    log_base: Term | None = None
    exp_base: Term | None = None
    doubtful_bases: tuple[str, ...] = ()  # the text names these, and they are not one number
    with_zero: frozenset[str] = frozenset()  # N or R+, if the text says that they hold 0
    any_norm: bool = False  # plain double bars may be a norm that is not Euclidean
    modular: bool = False  # arithmetic may be that of a finite field
    own_gamma: bool = False  # \Gamma is not Euler's


_UNKNOWN = Symbol()


@dataclass(frozen=True)
class Context:
    symbols: Mapping[str, Symbol] = field(default_factory=dict)  # by spelling
    customs: Customs = Customs()

    def of(self, spelling: str) -> Symbol:
        return self.symbols.get(spelling, _UNKNOWN)

"""A formula's leading term, from the kernel's expansions. A function that they lack is estimated first."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce

import sympy

from boundkit.bounds.evaluation import Exact, partly
from boundkit.bounds.evaluation.inverses import BinomialLimit, KlInverse
from boundkit.bounds.evaluation.walker import outermost_range
from boundkit.errors import InputError
from boundkit.kernel.context import Context
from boundkit.kernel.expansions import BOUNDED, CONSTANT, LOG, LOG_LOG, VANISHING, Expander, Expansion, Scale
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language.sympy_terms import name_of, sympy_to_term
from boundkit.kernel.language.terms import Term, relation, variable
from boundkit.notation.latex.conversion import evaluated

_LONG_NUMBER = 10**100
_WITHOUT_SIGN = {-1: ">=", 0: "Ne", 1: "<="}


class Asymptotics:
    """As `x` tends to infinity, where the constants satisfy `facts`. What is not found is `Rejected`."""

    def __init__(self, x: sympy.Symbol, facts: Iterable[sympy.Basic]) -> None:
        self.x, self.context = x, Context()
        self.meanings: dict[str, sympy.Expr] = {}  # of the names in the kernel's terms
        self.names: dict[sympy.Expr, sympy.Symbol] = defaultdict(
            lambda: sympy.Symbol(f"part {len(self.names)}")
        )
        self.rests: dict[Term, Expansion] = {}  # what estimates leave out, as unknown functions
        self.facts = [fact for fact in facts if not fact.has(x, sympy.Indexed)]
        for fact in self.facts:
            with suppress(InputError):  # sympy has reduced it to True, or the kernel has no term for it
                term = self._term(fact)
                self.context = self.context.given(term)

    def leading(self, formula: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """The coefficient and the order."""
        parts = [self._leading(x) for x in sympy.Mul.make_args(self._estimate(formula))]
        coefficients, orders = zip(*parts, strict=True)
        return sympy.Mul(*coefficients), sympy.powsimp(sympy.Mul(*orders), combine="exp").rewrite(sympy.Pow)

    def signs(self, formula: sympy.Expr) -> set[int]:
        """Those that it may have in the end."""
        with suppress(Rejected, InputError):
            if (coefficient := self.leading(formula)[0]) == 0:
                return {0}
            term = self._term(coefficient)
            known = (
                sign for sign, op in ((1, ">"), (-1, "<")) if self.context.entails(relation(term, op, 0), 1)
            )
            return set(known) or {-1, 0, 1}
        return {-1, 0, 1}

    def _leading(self, node: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        x = self.x
        if x not in node.free_symbols:
            return node, sympy.S.One
        with suppress(Rejected):
            return self._expanded(node, x, sympy.log(x), sympy.log(sympy.log(x)))
        with suppress(Rejected):
            return self._by_logarithm(node)
        # Terms such as exp(-x) are beyond all powers of x, but they are powers of exp(x).
        for base, exponent in sorted((p.as_base_exp() for p in node.atoms(sympy.exp, sympy.Pow)), key=str):
            if (rate := abs(exponent.diff(x) * sympy.log(base))).is_positive and not rate.has(x):
                with suppress(Rejected):
                    slower = node.subs(x, sympy.log(x) / rate)
                    term = sympy.Mul(*self._expanded(slower, sympy.exp(rate * x), rate * x, sympy.log(x)))
                    return term.as_independent(x, as_Add=False)
        raise Rejected("terms cancel, or it depends on the sign of a constant, or no term leads")

    def _expanded(self, node: sympy.Expr, *scales: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        term = self._term(node)
        found = self._expander().expand(term)
        require(bool(found.parts), "the terms cancel")
        coefficient = self._in_sympy(found.parts[found.size].term)
        # The kernel does not know every identity, nor the value of a series.
        signs = Exact.signs(_with_signed_series(coefficient))
        is_closed = coefficient.is_number or coefficient != _with_signed_series(coefficient)
        require(not (is_closed and {-1, 1} <= signs), f"{coefficient} may be 0")
        return coefficient, _monomial(scales, found.size)

    def _by_logarithm(self, node: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """For an order such as 2**x or x**d, which the kernel does not expand in."""
        for sign in (1, -1):
            term = self._term(sign * node)
            logarithm, is_positive = self._expander().log_size(term)
            if is_positive and logarithm.error <= CONSTANT:
                x, logs = self.x, (sympy.log(self.x), sympy.log(sympy.log(self.x)))
                weights = {scale: self._in_sympy(c.term) for scale, c in logarithm.parts.items()}
                coefficient = sign * sympy.exp(weights.get(CONSTANT, 0))
                powers = x ** weights.pop(LOG, 0) * logs[0] ** weights.pop(LOG_LOG, 0)
                rest = (c * _monomial((x, *logs), s) for s, c in weights.items() if s > CONSTANT)
                return coefficient, powers * sympy.Mul(*map(sympy.exp, rest))
        raise Rejected("its sign is not known")

    def _expander(self) -> Expander:
        expander = Expander(self.context, self.x.name)
        expander.found |= self.rests
        return expander

    def _term(self, formula: sympy.Basic) -> Term:
        """A constant sum, limit or long number becomes a variable, whose sign the context learns."""
        parts = formula.atoms(sympy.Sum, sympy.Product, sympy.Limit, sympy.Indexed)
        parts |= {c for c in formula.atoms(sympy.Rational) if max(abs(c.p), c.q) > _LONG_NUMBER}
        varying = {
            self.x,
            *(i for c in parts if self.x in c.free_symbols for i in getattr(c, "variables", ())),
        }
        constants = {c: self.names[c] for c in parts if varying.isdisjoint(c.free_symbols)}
        plain = formula.xreplace(constants)
        meanings = {name_of(x): x for x in plain.free_symbols if not x.is_Indexed}
        meanings |= {x.name: c for c, x in constants.items()}
        for name in sorted(meanings.keys() - self.meanings.keys() - {self.x.name}):
            lacking = {-1, 0, 1} - Exact.signs(_with_signed_series(meanings[name]))
            self.context = self.context.given(
                *(relation(variable(name), _WITHOUT_SIGN[s], 0) for s in lacking)
            )
        self.meanings |= meanings
        return sympy_to_term(plain)

    def _in_sympy(self, term: Term) -> sympy.Expr:
        found = evaluated(term)
        return found.xreplace({x: self.meanings.get(x.name, x) for x in found.free_symbols}).rewrite(
            sympy.Pow
        )

    def _sign(self, node: sympy.Expr) -> int:
        require(len(signs := self.signs(node)) == 1, f"it depends on the sign of {node}")
        return min(signs)

    def _trend(self, node: sympy.Expr) -> int:
        """1 if its order tends to infinity, -1 if to 0, and 0 if that is constant."""
        return self._sign(self.leading(node)[1] - 1)

    def _grows(self, node: sympy.Expr) -> bool:
        return self._trend(node) > 0 and self._sign(node) > 0

    def _rest(self, size: Expansion = VANISHING) -> sympy.Expr:
        unknown = sympy.Function(f"rest {len(self.rests)}")(self.x)
        self.rests[sympy_to_term(unknown)] = size
        return unknown

    def _roughly(self, order: sympy.Expr, coefficient: sympy.Expr = 1) -> sympy.Expr:
        """The rest is small beside the order, even where the coefficient is 0."""
        return order * (coefficient + self._rest())

    def _estimate(self, node: sympy.Basic) -> sympy.Basic:
        """The same for large x, in functions that the kernel expands."""
        if isinstance(node, sympy.Sum) and self.x in node.free_symbols:
            return self._summed(node)
        # An estimate takes all but x for constant, which an index is not. A case may not apply.
        if (
            self.x not in node.free_symbols
            or node.is_Atom
            or isinstance(node, sympy.Product | sympy.Piecewise)
        ):
            return node
        match node := node.func(*map(self._estimate, node.args)):
            case sympy.log(args=(inner,)) | sympy.Pow(args=(inner, sympy.Rational(is_integer=False))):
                if self.signs(inner) == {-1}:
                    raise InputError(f"the bound is undefined for large values, where {inner} is negative")
                # The kernel would ask for the sign of a constant factor.
                constant, rest = inner.as_independent(self.x, as_Add=False)
                if constant != 1 and self.signs(rest) == {1}:
                    return (sympy.Mul if node.is_Pow else sympy.Add)(
                        *(node.func(part, *node.args[1:]) for part in (constant, rest))
                    )
            case sympy.tanh():
                return node.rewrite(sympy.exp)
            case sympy.Max() | sympy.Min():
                better = 1 if node.func is sympy.Max else -1
                return reduce(lambda a, b: a if self._sign(a - b) == better else b, node.args)
            case sympy.floor(args=(inner,)) | sympy.ceiling(args=(inner,)):
                return inner + self._rest(BOUNDED) if self._trend(inner) > 0 else self._rounded(node)
            case sympy.harmonic(args=(n,)) if self._grows(n):
                return sympy.log(n) + sympy.EulerGamma + self._roughly(1 / (2 * n))
            case sympy.harmonic(args=(n, power)):
                return self._summed(sympy.Sum((index := sympy.Dummy("i")) ** -power, (index, 1, n)))
            case KlInverse(args=(q, c)) if not q.has(self.x) and self._trend(c) < 0:
                return q + self._roughly(
                    *((c, 1) if q == 0 else (sympy.sqrt(c), sympy.sqrt(2 * q * (1 - q))))
                )
            case BinomialLimit(args=(count, n, delta)) if not (count + delta).has(self.x) and self._grows(n):
                # With a fixed count the law tends to Poisson's, whose mean is trials × limit.
                mean = -sympy.log(delta) if count == 0 else sympy.Limit(n * node, self.x, sympy.oo)
                return self._roughly(1 / n, mean)
        return node

    def _rounded(self, node: sympy.Function) -> sympy.Expr:
        """A floor or a ceiling of what converges."""
        (inner,) = node.args
        limit = self.leading(inner)[0] if self._trend(inner) == 0 else sympy.S.Zero
        require(limit.is_number, f"it depends on the value of {limit}")
        side = self._sign(inner - limit) if limit.is_Integer else 0
        return partly(node.func(limit + sympy.Rational(side, 2), evaluate=False))

    def _summed(self, total: sympy.Sum) -> sympy.Expr:
        """Term by term, with the factors in x taken out. The kernel may know what is left."""
        body, index, first, last = outermost_range(total)
        terms = sympy.Add.make_args(sympy.expand(body) if body.has(self.x) else body)
        parts = [term.as_independent(index, as_Add=False) for term in terms]
        if first.has(self.x) or any(inside.has(self.x) for _, inside in parts):
            return total
        last = self._estimate(last)
        return sum(
            self._estimate(out) * self._integrated(inside, index, first, last) for out, inside in parts
        )

    def _integrated(self, body: sympy.Expr, i: sympy.Symbol, first: sympy.Expr, n: sympy.Expr) -> sympy.Expr:
        """The sum up to n of terms that are like a power of i times one of log(i), or that converge."""
        if not n.has(self.x):
            return sympy.Sum(body, (i, first, n))
        require(self._grows(n), f"{n} does not grow")
        if body == 1:
            return n - first + 1
        along = Asymptotics(k := sympy.Symbol("the index", positive=True), self.facts)
        coefficient, order = along.leading(body.xreplace({i: k}))
        if along._trend(order * k * sympy.log(k) ** 2) <= 0:
            return sympy.Sum(body, (i, first, sympy.oo)) + self._rest()
        power, logs = (sympy.S(order.as_powers_dict()[base]) for base in (k, sympy.log(k)))
        require(order == k**power * sympy.log(k) ** logs, f"no sum is known of {body}")
        if power != -1:
            return self._roughly(n ** (power + 1) * sympy.log(n) ** logs, coefficient / (power + 1))
        require(bool((logs + 1).is_positive), f"no sum is known of {body}")
        return self._roughly(sympy.log(n) ** (logs + 1), coefficient / (logs + 1))


def _monomial(bases: Iterable[sympy.Expr], powers: Scale) -> sympy.Expr:
    return sympy.Mul(*map(sympy.Pow, bases, powers, strict=True))


def _with_signed_series(constant: sympy.Expr) -> sympy.Expr:
    """With a new symbol for each infinite sum, which has the sign that its terms share, if they do."""
    stand_ins = {}
    for total in constant.atoms(sympy.Sum):
        term, index, first, last = outermost_range(total)
        if last is sympy.oo:
            terms = term.subs(index, first + sympy.Dummy(integer=True, nonnegative=True))
            sign = 1 if terms.is_nonnegative else -1 if terms.is_nonpositive else sympy.Dummy(real=True)
            stand_ins[total] = sign * sympy.Dummy(positive=True)
    return constant.xreplace(stand_ins)

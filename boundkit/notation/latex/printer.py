"""sympy expressions as LaTeX, the way that papers write them and that `parse_latex` reads back."""

import itertools
import re
from collections.abc import Mapping, Sequence

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.sympy_operations import Binder, Operation
from boundkit.kernel.language.sympy_stats import is_from_stats, is_random_variable
from boundkit.notation.latex.names import escape_text, name_to_latex
from boundkit.notation.latex.usual_forms import has_minus, is_sorted, usual_factors, without_minus

RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_COMMAND_OF = {"asin": "arcsin", "acos": "arccos"} | {op: x.latex for op, x in OPERATORS.items() if x.latex}
# A reader takes these for factors in m(k - 1).
_FACTORS = {*"abcdeijkmnpqrstxyzCKMN", "alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "eta"}
_FACTORS |= {"theta", "lambda", "cprime", "Cprime"}
_Piece = tuple[sp.Expr | None, str]  # a factor with its LaTeX; a fraction of several has none
_TALL = re.compile(r"\\(?:frac|sum|prod|binom|int|left|begin|lim|(?:sup|inf|max|min)_)")
# The sign, the number of arguments before what is given, and the brackets.
_MEANS = {
    "Expectation": (r"\mathbb{E}", 1, "[]"),
    "Probability": (r"\Pr", 1, "()"),
    "Variance": (r"\operatorname{Var}", 1, "()"),
    "Covariance": (r"\operatorname{Cov}", 2, "()"),
}
_BIG_OPERATORS = (sp.Sum, sp.Product, sp.Integral, sp.Limit, sp.Derivative, Binder)
_BIG_SIGNS = {"Sum": r"\sum", "Product": r"\prod", "Supremum": r"\sup", "Infimum": r"\inf"}
_BIG_SIGNS |= {"SumOver": r"\sum", "ProductOver": r"\prod"}
# What Increasing(f) and Decreasing(f) are read as.
_MONOTONE = r"ForAll\(ForAll\((\w+)\(s'\) ([<>])= \1\(t'\), \(s', s' <= t'\)\), \(t',\)\)"
_ATTAINED = {r"\sup": r"\max", r"\inf": r"\min"}


def expression_to_latex(
    expression: object, *, names: Mapping[sp.Symbol | str, str] | None = None, as_written: bool = False
) -> str:
    """LaTeX for an expression or a relation, without dollar signs.

    `names` gives LaTeX of your own for symbols or their names. Terms keep their order where sympy has not
    sorted them (`evaluate=False`); `as_written` keeps it even where it happens to be sympy's.
    """
    return str(Printer(names, as_written).doprint(expression))


def bracket(body: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(body):
        return rf"\left{opening} {body} \right{closing}"
    return f"{opening}{body}{closing}" if opening in ("(", "[") else f"{opening} {body} {closing}"


def _needs_dot(before: sp.Expr | None, factor: sp.Expr | None, text: str) -> bool:
    """Whether two factors side by side could be taken for a number, a call, a transpose or a difference."""
    if text[0].isdigit() or text.startswith(r"\mathbf{1}") or re.match(r"\\frac\{\d+\}\{\d+\}", text):
        return True
    if before is not None and before.is_Pow and str(before.exp) == "T":
        return True
    if str(before) == "Delta" and text in ("t", "x", "y"):
        return True
    if before is None or factor is None or not text.startswith(("(", r"\left(")):
        return False
    letter = before.args[0] if before.is_Pow or isinstance(before, sp.factorial) else before
    if isinstance(letter, sp.Symbol):
        return not (letter.name in _FACTORS and (factor.is_Add or factor.is_Pow))
    return isinstance(letter, sp.Indexed | sp.NumberSymbol | sp.exp) or letter.is_Mul


class Printer(LatexPrinter):
    printmethod = "_boundkit_latex"  # not `_latex`: sympy's classes must not print themselves

    def __init__(self, names: Mapping[sp.Symbol | str, str] | None = None, as_written: bool = False) -> None:
        super().__init__()
        self._names = {str(symbol): text for symbol, text in (names or {}).items()}
        self._as_written = as_written

    def _signed_terms(self, expression: sp.Expr) -> list[str]:
        """The terms of a sum, each but the first with its sign."""
        terms = list(expression.args)
        if not self._as_written and is_sorted(expression):
            terms = expression.as_ordered_terms()
            terms.insert(0, terms.pop(next((i for i, term in enumerate(terms) if not has_minus(term)), 0)))
        pieces: list[str] = []
        for term in terms:
            size = without_minus(term) if has_minus(term) else term
            grouped = has_minus(size) or (size.is_Add and bool(pieces or has_minus(term)))
            body = bracket(self._print(size)) if grouped else self._print(size)
            sign = "-" if has_minus(term) else "+"
            pieces.append(f"{sign} {body}" if pieces else sign.strip("+") + body)
        return pieces

    def _print_Add(self, expression: sp.Expr, order: str | None = None) -> str:
        return " ".join(self._signed_terms(expression))

    def _print_Mul(self, expression: sp.Expr) -> str:
        if has_minus(expression):
            size = without_minus(expression)
            return "-" + self._factor(size, last=True)
        factors = list(expression.args)
        if self._as_written or not is_sorted(expression):
            return self._written_product(factors)
        above, below, after = [], [], []
        for factor in usual_factors(expression):
            if factor.is_Rational:
                above += [sp.Integer(factor.p)] * (factor.p != 1)
                below += [sp.Integer(factor.q)] * (factor.q != 1)
            elif (divisor := self._divisor(factor)) is not None:
                below.append(divisor)
            elif isinstance(factor, _BIG_OPERATORS) or (factor.is_Add and _TALL.search(self._print(factor))):
                after.append(factor)
            else:
                above.append(factor)
        if not below:
            return self._product(above + after)
        return self._join([self._fraction(above, below), *self._factors(after)])

    def _written_product(self, factors: Sequence[sp.Expr]) -> str:
        """A divisor takes what stands before it as its numerator, back to the previous fraction."""
        pieces: list[_Piece] = []
        above: list[sp.Expr] = []
        below: list[sp.Expr] = []
        for factor in factors:
            if (divisor := self._divisor(factor)) is not None:
                below.append(divisor)
                continue
            if below:
                pieces.append(self._fraction(above, below))
                above, below = [], []
            above.append(factor)
        return self._join(pieces + ([self._fraction(above, below)] if below else self._factors(above)))

    def _divisor(self, factor: sp.Expr) -> sp.Expr | None:
        if not (factor.is_Pow and factor.exp.is_Rational and factor.exp.is_negative):
            return None
        if factor.exp == -1:
            return factor.base
        return None if self._as_written else sp.Pow(factor.base, -factor.exp, evaluate=False)

    def _fraction(self, above: Sequence[sp.Expr], below: Sequence[sp.Expr]) -> _Piece:
        return None, rf"\frac{{{self._product(above)}}}{{{self._product(below)}}}"

    def _product(self, factors: Sequence[sp.Expr]) -> str:
        return self._print(factors[0]) if len(factors) == 1 else self._join(self._factors(factors)) or "1"

    def _factors(self, factors: Sequence[sp.Expr]) -> list[_Piece]:
        return [
            (factor, self._factor(factor, last=i == len(factors) - 1)) for i, factor in enumerate(factors)
        ]

    def _factor(self, factor: sp.Expr, *, last: bool) -> str:
        text = self._print(factor)
        open_ended = factor.has(*_BIG_OPERATORS) and (factor.is_Mul or isinstance(factor, _BIG_OPERATORS))
        if factor.is_Add or isinstance(factor, sp.Mod) or text.startswith("-") or (open_ended and not last):
            return bracket(text)
        return text

    @staticmethod
    def _join(pieces: Sequence[_Piece]) -> str:
        joints = [r" \cdot " if _needs_dot(a[0], *b) else " " for a, b in itertools.pairwise(pieces)]
        return "".join(joint + text for joint, (_, text) in zip(["", *joints], pieces, strict=False))

    def _tight(self, expression: sp.Expr) -> str:
        """An expression that is about to take an exponent or a factorial sign."""
        text = self._print(expression)
        if isinstance(expression, sp.Symbol | sp.Indexed) or is_random_variable(expression):
            if re.search(r"[(^]", text.replace("^{*}", "")):
                return bracket(text)
            return f"{{{text}}}" if re.search(r"['*]", text) else text
        closed = (sp.NumberSymbol, sp.floor, sp.ceiling, sp.Abs, sp.binomial, AppliedUndef, Operation)
        is_closed = isinstance(expression, (*closed, sp.gamma)) or is_from_stats(expression)
        is_closed &= not isinstance(expression, Binder)
        return text if is_closed or re.fullmatch(r"[\d.]+", text) else bracket(text)

    def _exponent(self, exponent: sp.Expr) -> str:
        text = self._print(exponent)
        return re.sub(r"^(-?)\\frac\{(\\?\w+)\}\{(\\?\w+)\}$", r"\1\2/\3", text)

    def _print_Pow(self, power: sp.Expr) -> str:
        if (divisor := self._divisor(power)) is not None:
            return self._fraction([], [divisor])[1]
        if power.exp == sp.S.Half:
            return rf"\sqrt{{{self._print(power.base)}}}"
        if isinstance(power.base, sp.log) and power.exp.is_Integer and power.exp > 1:
            return self._print_log(power.base, self._print(power.exp))
        return f"{self._tight(power.base)}^{{{self._exponent(power.exp)}}}"

    def _print_ExpBase(self, power: sp.Expr, exp: str | None = None) -> str:
        exponent = self._exponent(power.args[0])
        return (
            rf"\exp{bracket(self._print(power.args[0]))}" if _TALL.search(exponent) else f"e^{{{exponent}}}"
        )

    def _print_log(self, logarithm: sp.Expr, exp: str | None = None) -> str:
        base = f"_{{{self._print(logarithm.args[1])}}}" if len(logarithm.args) == 2 else ""
        return rf"\log{base}{f'^{{{exp}}}' if exp else ''}{bracket(self._print(logarithm.args[0]))}"

    def _print_Function(self, call: sp.Expr, exp: str | None = None) -> str:
        name = call.func.__name__
        if isinstance(call, AppliedUndef):
            head = self._name(name)
        elif name in _COMMAND_OF:
            head = "\\" + _COMMAND_OF[name]
        else:
            head = rf"\operatorname{{{escape_text(name)}}}"
        return head + bracket(", ".join(map(self._print, call.args)))

    _print_Min = _print_Max = _print_erf = _print_Operation = _print_Function

    def _print_gamma(self, call: sp.Expr, exp: str | None = None) -> str:
        return (r"\Gamma" if isinstance(call, sp.gamma) else r"\psi") + bracket(self._print(call.args[0]))

    _print_digamma = _print_gamma

    def _print_Applied(self, call: sp.Expr) -> str:
        return self._whole(call.args[0]) + bracket(", ".join(map(self._print, call.args[1:])))

    def _whole(self, name: sp.Basic) -> str:
        """A set, a function or one of a family of them."""
        return self._name(name.name) if name.is_Atom and not name.args else str(self._print(name))

    def _print_Norm(self, norm: sp.Expr) -> str:
        body = self._print(norm.args[0])
        is_plain = not (_TALL.search(body) or r"\|" in body or body.startswith("-"))
        return rf"\|{body}\|" if is_plain else rf"\left\| {body} \right\|"

    def _print_Inner(self, product: sp.Expr) -> str:
        return bracket(", ".join(map(self._print, product.args)), r"\langle", r"\rangle")

    def _print_Gradient(self, gradient: sp.Expr) -> str:
        return r"\nabla " + self._print_Applied(gradient)

    def _print_Size(self, size: sp.Expr) -> str:
        return f"|{self._whole(size.args[0])}|"

    def _print_In(self, statement: sp.Basic) -> str:
        return rf"{self._print(statement.args[0])} \in {self._whole(statement.args[1])}"

    def _print_Convex(self, statement: sp.Basic) -> str:
        """Or another property of a function, with its constant."""
        function, *constants = statement.args
        word = type(statement).__name__
        word = word if word == "Lipschitz" else word.lower()
        sizes = [self._print(c) if c.is_Atom else bracket(self._print(c)) for c in constants]
        return self._whole(function) + (
            rf" \text{{ is }} {sizes[0]}\text{{-{word}}}" if sizes else rf" \text{{ is {word}}}"
        )

    _print_Concave = _print_Lipschitz = _print_Smooth = _print_Convex

    def _print_kl(self, divergence: sp.Expr) -> str:
        return r"\operatorname{kl}" + bracket(r" \,\|\, ".join(map(self._print, divergence.args)))

    def _print_Expectation(self, mean: sp.Expr) -> str:
        """Or a probability, a variance or a covariance; ours or sympy's."""
        sign, count, brackets = next(_MEANS[k.__name__] for k in type(mean).__mro__ if k.__name__ in _MEANS)
        lists = (", ".join(map(self._print, part)) for part in (mean.args[:count], mean.args[count:]) if part)
        return sign + bracket(r" \mid ".join(lists), *brackets)

    _print_Probability = _print_Variance = _print_Covariance = _print_Expectation

    def _print_Occurs(self, event: sp.Basic) -> str:
        return str(self._print(event.args[0]))

    def _print_Together(self, group: sp.Basic) -> str:
        return bracket(", ".join(map(self._print, group.args)))

    def _print_Entries(self, family: sp.Basic) -> str:
        member, limits = family.args
        return "{}_{{{}={}}}^{{{}}}".format(bracket(self._print(member)), *map(self._print, limits))

    def _print_Independent(self, statement: sp.Basic) -> str:
        members = ", ".join(map(self._print, statement.args))
        is_family = len(statement.args) == 1 and statement.args[0].is_Symbol
        return rf"{members} \text{{ {'has independent entries' if is_family else 'independent'}}}"

    def _print_Distributed(self, statement: sp.Basic) -> str:
        return r" \sim ".join(map(self._print, statement.args))

    def _print_Normal(self, law: sp.Basic) -> str:
        """Papers give the variance."""
        mean, deviation = law.args
        variance = deviation**2 if deviation.is_positive else sp.Pow(deviation, 2, evaluate=False)
        return r"\mathcal{N}" + bracket(f"{self._print(mean)}, {self._print(variance)}")

    def _print_Rademacher(self, law: sp.Basic) -> str:
        return r"\operatorname{Rademacher}"

    def _print_Piecewise(self, choice: sp.Piecewise) -> str:
        if [value for value, _ in choice.args] != [1, 0] or choice.args[1].cond is not sp.true:
            return str(super()._print_Piecewise(choice))
        return r"\mathbf{1}" + bracket(self._print(choice.args[0].cond), "[", "]")

    def _print_harmonic(self, number: sp.Expr) -> str:
        """An upright H, which tells the harmonic numbers from a family that is called H."""
        order = f"^{{({self._print(number.args[1])})}}" if number.args[1:] not in ((), (1,)) else ""
        return rf"\mathrm H_{{{self._print(number.args[0])}}}{order}"

    def _print_factorial(self, factorial: sp.Expr, exp: str | None = None) -> str:
        return f"{self._tight(factorial.args[0])}!"

    def _print_binomial(self, binomial: sp.Expr, exp: str | None = None) -> str:
        return r"\binom{{{}}}{{{}}}".format(*map(self._print, binomial.args))

    def _print_floor(self, floor: sp.Expr, exp: str | None = None) -> str:
        return bracket(self._print(floor.args[0]), r"\lfloor", r"\rfloor")

    def _print_ceiling(self, ceiling: sp.Expr, exp: str | None = None) -> str:
        return bracket(self._print(ceiling.args[0]), r"\lceil", r"\rceil")

    def _print_Abs(self, size: sp.Expr, exp: str | None = None) -> str:
        return rf"\left| {self._print(size.args[0])} \right|"

    def _print_Sum(self, total: sp.Expr) -> str:
        """Or a product, a supremum or an infimum; ours or sympy's."""
        sign = next(_BIG_SIGNS[k.__name__] for k in type(total).__mro__ if k.__name__ in _BIG_SIGNS)
        term, *ranges = total.args
        several = sign == r"\prod" and term.is_Mul
        heads = [self._head(sign, limits) for limits in reversed(ranges)]
        return " ".join([*heads, bracket(self._print(term)) if several else self._factor(term, last=True)])

    _print_Product = _print_SumOver = _print_ProductOver = _print_Supremum = _print_Infimum = _print_Sum

    def _head(self, sign: str, limits: sp.Tuple) -> str:
        if len(limits) == 3 and sign not in _ATTAINED:
            return "{}_{{{}={}}}^{{{}}}".format(sign, *map(self._print, limits))
        is_finite = len(limits) == 3 and not limits.has(sp.oo, -sp.oo)
        return f"{_ATTAINED[sign] if is_finite else sign}_{{{self._range(limits, r' \,:\, ')}}}"

    def _range(self, limits: sp.Tuple, such_that: str) -> str:
        index, *ends = limits
        which = self._print(index)
        if len(ends) == 1 and type(ends[0]).__name__ == "Members":
            return rf"{which} \in {self._whole(ends[0].args[0])}"
        if len(ends) == 1:
            is_plain = ends[0].free_symbols == {index} and ":" in such_that
            return (which + such_that) * (not is_plain) + self._print(ends[0]).replace(r" \quad ", r"\, ")
        low, high = [self._print(end) * bool(end.is_finite is not False) for end in ends] or ("", "")
        return r" \le ".join(filter(None, [low, which, high]))

    def _print_Limit(self, limit: sp.Expr) -> str:
        body, x, point, side = limit.args
        is_plain = str(side) == "+-" or point.is_infinite
        end = self._print(point) if is_plain else f"{self._tight(point)}^{{{side}}}"
        return rf"\lim_{{{self._print(x)} \to {end}}} {self._factor(body, last=True)}"

    def _print_Derivative(self, derivative: sp.Expr) -> str:
        counts = derivative.variable_count
        is_partial = len(counts) > 1 or any(len(x.args) > 1 for x in derivative.atoms(AppliedUndef))
        d = r"\partial " if is_partial else "d"

        def raised(text: str, order: sp.Expr) -> str:
            return text if order == 1 else f"{text.strip()}^{{{self._print(order)}}}"

        below = r" \, ".join(d + raised(self._tight(x), order) for x, order in reversed(counts))
        body = self._print(derivative.expr)
        body = bracket(body) if derivative.expr.is_Add or derivative.expr.is_Mul else body
        return rf"\frac{{{raised(d, derivative.derivative_count).strip()}}}{{{below}}} {body}"

    def _name(self, name: str) -> str:
        if name in self._names:
            return self._names[name]
        return rf"\mathit{{{name}}}" if name == "e" else name_to_latex(name)  # a bare e is Euler's number

    def _print_Symbol(self, symbol: sp.Symbol, style: str = "plain") -> str:
        return self._name(symbol.name)

    _print_Dummy = _print_IndexedBase = _print_MatrixSymbol = _print_RandomSymbol = _print_Symbol

    def _print_Indexed(self, entry: sp.Indexed) -> str:
        name = entry.base.name
        family = self._names.get(name) or name_to_latex(name)
        family = f"{{{family}}}" if "_" in family else family
        return f"{family}_{{{','.join(map(self._print, entry.indices))}}}"

    def _print_Float(self, number: sp.Float) -> str:
        digits, _, exponent = sp.sstr(number, full_prec=False).partition("e")
        digits = digits.removesuffix(".0")
        if not exponent:
            return digits
        return rf"{digits} \cdot 10^{{{int(exponent)}}}".removeprefix(r"1 \cdot ")

    def _print_Rational(self, number: sp.Rational) -> str:
        if number.q == 1:
            return str(number.p)
        return rf"{'-' * (number.p < 0)}\frac{{{abs(number.p)}}}{{{number.q}}}"

    def _print_Relational(self, relation: sp.Rel) -> str:
        return f"{self._print(relation.lhs)} {RELATIONS[relation.rel_op]} {self._print(relation.rhs)}"

    def _print_And(self, conjunction: sp.And) -> str:
        """Relations that join end to end are one chain, unless it would both rise and fall."""
        links = list(conjunction.args)
        if not all(link.is_Relational for link in links):
            return str(super()._print_And(conjunction))
        text, end, signs = "", None, set[str]()
        while links:
            joined = [x for x in links if x.lhs == end and not {"<", ">"} <= {*signs, *x.rel_op}]
            starts = [link for link in links if all(link.lhs != other.rhs for other in links)]
            link = (joined or starts or links)[0]
            links.remove(link)
            if not joined:
                text += (r", \quad " if text else "") + self._print(link.lhs)
            text += f" {RELATIONS[link.rel_op]} {self._print(link.rhs)}"
            end, signs = link.rhs, {*link.rel_op, *(signs if joined else ())}
        return text

    def _print_Quantifier(self, statement: sp.Basic) -> str:
        body, limits = statement.args
        if shorthand := re.fullmatch(_MONOTONE, str(statement)):
            return (
                self._name(shorthand[1]) + rf" \text{{ is {'in' if shorthand[2] == '<' else 'de'}creasing}}"
            )
        which = self._range(limits, r" \text{ with } ")
        words = "for all" if type(statement).__name__ == "ForAll" else "for some"
        return rf"{self._print(body)} \text{{ {words} }} {which}"

    def _print_ITE(self, choice: sp.Basic) -> str:
        if choice.args[2] == sp.Le(0, 0, evaluate=False):
            return r"({} \Rightarrow {})".format(*map(self._print, choice.args[:2]))
        return r"(\text{{if }} {} \text{{ then }} {} \text{{ else }} {})".format(
            *map(self._print, choice.args)
        )

    def _print_Basic(self, other: sp.Basic) -> str:
        """Constants, and whatever else has no rule here but knows its own LaTeX."""
        return str(other._latex(self) if hasattr(other, "_latex") else super()._print_Basic(other))

    def _print_Str(self, text: object) -> str:
        return rf"\text{{{escape_text(text)}}}"

    _print_str = _print_Str

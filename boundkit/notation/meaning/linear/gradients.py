"""Gradients: the kernel's for a real function of one vector, and the rules of calculus for a formula."""

from collections.abc import Callable

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term
from boundkit.notation.meaning.binders import with_dependence
from boundkit.notation.meaning.habits import without_bold
from boundkit.notation.meaning.letters import function_named
from boundkit.notation.meaning.linear.products import Products, prepared
from boundkit.notation.meaning.sorts import NUMBER, VECTOR, key, sort_of
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import Binder, binder_of, head_of, letter_of
lazy from boundkit.notation.meaning.lowering import Handler, Lowering

_SLOPES: dict[str, Callable[..., Term]] = {
    "exp": lambda u: Term("exp", u),
    "log": lambda u, *base: ONE / terms.multiply(u, *(Term("log", b) for b in base)),
    "sqrt": lambda u: ONE / (2 * Term("sqrt", u)),
    "**": lambda u, power: power * u ** terms.folded("+", power, -ONE),
}


def _gradient(lowering: Lowering, phrase: Term) -> Term:
    head = head_of(phrase)
    if phrase is head and head.args[1:]:
        return _of_formula(lowering, *head.args)
    if phrase.op != "apply" or phrase.args[0] is not head:
        return _unknown(lowering, phrase)
    function, points = head.args[0], phrase.args[1:]
    if head.args[1:] and not (len(points) == 1 and _is_like(points[0], head.args[1])):
        return _unknown(lowering, Term("gradient", Term("apply", function, *points), head.args[1]))
    if function.op in ("+", "neg"):
        return terms.rebuild(function, lambda f: lowering.vector(Term("apply", Term("gradient", f), *points)))
    is_real = lowering.sort(Term("apply", function, *points)) is NUMBER
    if is_real and key(function) and [*map(lowering.sort, points)] == [VECTOR]:
        try:
            return Term("Gradient", function_named(lowering, function, *points), lowering.vector(*points))
        except InputError:  # it is random, or bound
            pass
    template, parts = lowering.flattened(points)
    return lowering.unknown(f"∇·({template})", [function, *parts], lowering.sort(phrase))


def _is_like(point: Term, letter: Term) -> bool:
    return bool(key(point)) and letter_of(key(point)) == letter_of(key(letter))


def _unknown(lowering: Lowering, phrase: Term) -> Term:
    """It depends on the formula, and not on its value alone."""
    free = [terms.variable(name) for name in sorted(phrase.free)]
    return lowering.opaque(phrase, free)


def _of_formula(lowering: Lowering, body: Term, letter: Term) -> Term:
    phrase = Term("gradient", body, letter)
    if body.op == "apply" and body.args[1:] == (letter,) and letter.free.isdisjoint(body.args[0].free):
        return _gradient(lowering, Term("apply", Term("gradient", body.args[0]), letter))
    if (
        letter.op == "variable"
        and (lowering.sort(body), lowering.sort(letter)) == (NUMBER, VECTOR)
        and letter.name in body.free
        and with_dependence(lowering, Binder("gradient", (letter,), TRUE, body)) is body
        and (worked := Calculus(lowering.context, letter).gradient(body)) is not phrase
    ):
        lowering.doubt(f"the other letters may depend on {letter_of(letter.name)}")
        return lowering.vector(prepared(worked, lowering.context))
    return _unknown(lowering, phrase)


class Calculus:
    """For phrases whose products are in normal form. The `op` is partial or derivative for a real letter."""

    def __init__(self, context: Context, letter: Term, op: str = "gradient") -> None:
        self.context, self.letter, self.op = context, letter, op

    def varies(self, part: Term) -> bool:
        """The w_i beside a bold w are its entries."""
        return not part.free.isdisjoint((self.letter.name, without_bold(self.letter.name)))

    def gradient(self, part: Term) -> Term:
        """Of a number that varies. What no rule covers stays a gradient."""
        op, args = part.op, part.args
        varying = [arg for arg in args if self.varies(arg)]
        if part is self.letter and self.op != "gradient":
            return ONE
        if op == "apply" and len(args) == 2 and varying == [args[1]] and (chained := self._chained(*args)):
            return chained
        if op == "+":
            return terms.add(*map(self.gradient, varying))
        if op == "neg":
            return -self.gradient(*args)
        if op == "*":
            places = (n for n, arg in enumerate(args) if self.varies(arg))
            return terms.add(
                *(terms.multiply(*args[:n], *args[n + 1 :], self.gradient(args[n])) for n in places)
            )
        if op == "/":
            slopes = zip((ONE / args[1], -args[0] / args[1] ** 2), args, strict=True)
            return terms.add(*(slope * self.gradient(arg) for slope, arg in slopes if arg in varying))
        if op == "sum" and not self.varies((binder := binder_of(part)).condition):
            return binder._replace(body=self.gradient(binder.body)).phrase
        if op == "**" and args[0].op == "norm" and args[1].value == 2:
            vector, *index = args[0].args
            is_euclidean = index == [args[1]] or not (index or self.context.customs.any_norm)
            if is_euclidean and (pulled := self.pulled_back(vector, vector)):
                return 2 * pulled
        elif op in _SLOPES and not any(map(self.varies, args[1:])):
            return _SLOPES[op](*args) * self.gradient(args[0])
        elif op == "inner" and len(args) == 2:
            each = [self.pulled_back(u, v) for u, v in (args, args[::-1]) if self.varies(u)]
            if all(each):
                return terms.add(*filter(None, each))
        return Term(self.op, part, self.letter)

    def _chained(self, function: Term, point: Term) -> Term | None:
        """The chain rule, for a function that has no formula."""
        if (sort := sort_of(point, self.context)) is NUMBER and (name := head_of(function).name):
            slope = terms.substitute(function, {name: terms.variable(name + "'")})
            return Term("apply", slope, point) * self.gradient(point)
        is_whole = sort is VECTOR or point is self.letter
        return self.pulled_back(point, Term("apply", Term("gradient", function), point)) if is_whole else None

    def pulled_back(self, vector: Term, other: Term) -> Term | None:
        """The gradient of its inner product with another that is held still, if it is affine."""
        op, args = vector.op, vector.args
        if vector is self.letter:
            return other
        if op == "+":
            each = [self.pulled_back(arg, other) for arg in args if self.varies(arg)]
            return terms.add(*filter(None, each)) if all(each) else None
        if op == "neg":
            return self.pulled_back(args[0], -other)
        if op == "*" and sort_of(args[-1], self.context) is VECTOR and not any(map(self.varies, args[:-1])):
            factor = Products(self.context).transposed(terms.multiply(*args[:-1]))
            return self.pulled_back(args[-1], factor * other)
        return None


HANDLERS: dict[str, Handler] = {"gradient": _gradient, "hessian": _unknown}

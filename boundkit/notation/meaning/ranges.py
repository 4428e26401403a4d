"""Sets as authors write them: intervals, lists, the usual sets of numbers, and sets that have only a name."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, ONE, TRUE, ZERO, Term, relation
from boundkit.notation.meaning.habits import is_variant
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.phrases import DRESSINGS, INTERVALS, binder_of, font_of, head_of, letter_of
lazy from boundkit.notation.meaning.lowering import Lowering


def integer_run(group: Term) -> tuple[Term, Term] | None:
    """The ends of [n] and of {0, ..., n}."""
    inside = group.args[0] if group.op == "{,}" and len(group.args) == 1 else group
    if group.op == "[,]" and len(group.args) == 1:
        return ONE, group.args[0]
    if inside.op == "sequence":
        _, letters, condition, body = binder_of(inside)
        if letters == (body,) and condition.op == "range":
            return condition.args[1], condition.args[2]
    return None


def integer_limits(lowering: Lowering, group: Term) -> tuple[Term, Term] | None:
    r"""Those of a run, and of \mathbb{N}."""
    if (system := _number_system(group)) in ("N", "Z"):
        least = _least(lowering, group, system)
        return -INFINITY if least is None else ONE if least == "<" else ZERO, INFINITY
    return integer_run(group)


def spelled_out(lowering: Lowering, element: Term, group: Term) -> Term | None:
    """The phrase that says that `element` is in `group`, if one does."""
    is_number = lowering.sort(element) is Sort.NUMBER
    if group.op == "set of" and (binder := binder_of(group)).letters == (binder.body,):
        return terms.substitute(binder.condition, {binder.body.name: element})
    if group.op in (r"\cup", r"\cap", r"\setminus"):
        first, *others = (Term(r"\in", element, part) for part in group.args)
        others = [Term("Not", part) for part in others] if group.op == r"\setminus" else others
        return Term("Or" if group.op == r"\cup" else "And", first, *others)
    if not is_number:
        return TRUE if group.op in ("**", "superscript") and _is_all_reals(group.args[0]) else None
    if limits := integer_limits(lowering, group):
        return Term("range", element, *limits)
    if _number_system(group) == "R":
        return relation(0, least, element) if (least := _least(lowering, group, "R+")) else TRUE
    if group.op in INTERVALS and len(group.args) == 2:
        (low, high), (above, below) = group.args, INTERVALS[group.op]
        ends = [Term(above, low, element), Term(below, element, high)]
        return terms.conjunction(*(end for end in ends if not any(map(terms.is_infinite, end.args))))
    if values := listed_values(group):
        each = [relation(element, "Eq", value) for value in values]
        return Term("Or", *each) if each[1:] else each[0]
    return None


def may_be_elided(condition: Term) -> bool:
    r"""A bare x runs over \mathcal{X}, and a bare i from 1 to n; but S, X' and 1 to n - 1 may be parts."""
    letter, *ends = condition.args
    if condition.op == "range":
        low, high = ends
        is_short = high.op == "+" and any(x.op == "number" and x.value < 0 for x in high.args)
        return not low.free and low.value in ((0,) if is_short else (0, 1))
    name = ends[0].name
    is_own = "cal{" in name or "Omega" in name or letter_of(name).lower() == letter_of(letter.name)
    return is_own and is_variant(name) <= is_variant(letter.name)


def listed_values(group: Term) -> list[Term]:
    """Those of {0, 1} and {±1}."""
    if group.op != "{,}" or group.free:
        return []
    values = [y for x in group.args for y in ((x.args[0], -x.args[0]) if _is_either_sign(x) else (x,))]
    return list(dict.fromkeys(values)) if all(value.op == "number" for value in values) else []


def named_set(lowering: Lowering, group: Term) -> Term | None:
    """The kernel's sets are never empty, so only one that the author has named is one of them."""
    if head_of(group).op != "variable" or not is_fixed(lowering, group) or _number_system(group):
        return None
    wanted = public_name(group.name) if group.name else _spelled(group)
    return new_set(lowering, group, wanted, is_unknown=not group.name)


def new_set(lowering: Lowering, use: object, wanted: str, *, is_unknown: bool = True) -> Term:
    name = lowering.names.of(("set", use), wanted)
    lowering.declared["sets"].add(name)
    if is_unknown:
        lowering.unknown_names.add(name)
    elif isinstance(use, Term):
        lowering.spellings[name] = use.name
    return Term("whole", name=name)


def is_fixed(lowering: Lowering, phrase: Term) -> bool:
    return not any(name in lowering.bound or lowering.context.of(name).random for name in phrase.free)


def _spelled(phrase: Term) -> str:
    if phrase.op in DRESSINGS:
        return f"{_spelled(phrase.args[0])}({', '.join(map(_spelled, phrase.args[1:]))})"
    return public_name(phrase.name) if phrase.name else phrase.text


def _is_either_sign(value: Term) -> bool:
    return value.op == r"\pm" and len(value.args) == 1


def _number_system(group: Term) -> str:
    """R, Z or N, alone or with a mark that `_least` reads."""
    head = group.args[0] if group.op == "subscript" else group
    letter = letter_of(head.name) if font_of(head.name) == "mathbb" else ""
    is_plain = group is head or _mark_of(group) in (">", ">=") or (letter, group.args[1]) == ("N", ZERO)
    is_known = head.name.partition("}")[2] in ("", "_{+}", "^{+}")
    return letter if letter in ("R", "Z", "N") and is_plain and is_known else ""


def _mark_of(group: Term) -> str:
    mark = group.args[1] if group.op == "subscript" else ONE
    return mark.op if mark.args[-1:] == (ZERO,) else ""


def _is_all_reals(group: Term) -> bool:
    return group.name == r"\mathbb{R}"


def _least(lowering: Lowering, group: Term, system: str) -> str | None:
    """How 0 compares with its members, if none is negative."""
    if group.op == "subscript":
        return "<" if _mark_of(group) == ">" else "<="
    if system == "N" or "+" in group.name:
        is_plain = system != "N" or "+" not in group.name
        return "<=" if is_plain and system in lowering.context.customs.with_zero else "<"
    return None

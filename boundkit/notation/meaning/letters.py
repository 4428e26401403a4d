"""A letter with its subscripts and arguments: a variable, an entry of a family, or a function's value."""

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.sorts import ARRAYS, CALLS, SCRIPTS
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import DRESSINGS, binder_of, font_of, head_of, letter_of
lazy from boundkit.notation.meaning.lowering import Handler, Lowering

OUTCOME = terms.variable("the outcome")  # a random function takes it as one more argument
_FRAMES = {"subscript": "_{}", "superscript": "^({})", "apply": "({})", "apply[]": "[{}]"}
_GROWTH = ("O", "o", "Omega", "Theta", "omega")


def symbol(lowering: Lowering, phrase: Term) -> Term:
    head = head_of(phrase)
    if phrase is head and head.name in lowering.bound:
        return lowering.bound[head.name]
    if phrase.op == "apply" and phrase.args[0].op == r"\circ":
        value = phrase.args[1:]
        for function in reversed(phrase.args[0].args):
            value = (Term("apply", function, *value),)
        return lowering.term(value[0])
    if phrase.op == "apply" and phrase.args[0].op == "mapsto":
        _, letters, condition, body = binder_of(phrase.args[0])
        points = phrase.args[1:]
        if condition is terms.TRUE and [*map(lowering.sort, letters)] == [*map(lowering.sort, points)]:
            values = {x.name: y for x, y in zip(letters, points, strict=True)}
            if lowering.sort(body) is lowering.sort(phrase) and values.keys() <= body.free:
                return lowering.term(terms.substitute(body, values))
    if is_order_of_growth(phrase, lowering.context):
        lowering.orders_of_growth += 1
        lowering.doubt(f"{public_name(head.name)}(...) hides a constant")
        name = public_name(head.name) + "'" * (lowering.orders_of_growth - 1)
        return lowering.unknown(name, phrase.args[1:], lowering.sort(phrase))
    layers = _layers(phrase)
    if (
        head.op != "variable"
        or head.name in lowering.bound
        or any(map(lowering.survey.is_passed_round, layers))
    ):
        template, parts = lowering.flattened(phrase.args[1:])
        return lowering.unknown(
            "·" + _FRAMES[phrase.op].format(template), [phrase.args[0], *parts], lowering.sort(phrase)
        )
    return _named(lowering, phrase, layers)


def is_order_of_growth(phrase: Term, context: Context) -> bool:
    head = head_of(phrase)
    return (
        phrase.op in CALLS
        and letter_of(head.name) in _GROWTH
        and font_of(head.name) not in ("mathbf", "boldsymbol")
        and not context.of(head.name).stated
    )


def function_named(lowering: Lowering, function: Term, argument: Term) -> Term:
    """The f or f[t] of Convex(f) and Gradient(f, x), as it is when it takes such an `argument`."""
    value = symbol(lowering, Term("apply", function, argument))
    if value.op != "call" or len(value.args) != value.indices + 1 or value.name not in lowering.spellings:
        raise InputError("only a function of one argument that is not random can have such a property")
    lowering.declared["functions"].add(value.name)
    return Term("whole", *value.args[:-1], name=value.name, indices=value.indices)


def _layers(phrase: Term) -> list[Term]:
    return [*_layers(phrase.args[0]), phrase] if phrase.op in DRESSINGS else []


def _named(lowering: Lowering, phrase: Term, layers: list[Term]) -> Term:
    spelling, sort = head_of(phrase).name, lowering.sort(phrase)
    said, shape, args, indices = lowering.context.of(spelling), "", list[Term](), 0
    for layer in layers:
        template, parts = lowering.flattened(layer.args[1:])
        values = [lowering.term(part) for part in parts]
        counts = layer.args[0] not in lowering.survey.real_families and all(map(lowering.is_integer, values))
        if counts and indices == len(args) and (said.random or layer.op in SCRIPTS):
            indices += len(values)
        shape += _FRAMES[layer.op].format(template)
        args += values
    is_vector, is_call = sort in ARRAYS, indices < len(args)
    is_event = sort is Sort.EVENT and not is_call
    is_plain = not shape.strip("_·,") or (is_call and not indices and not shape.strip("(·,)"))
    is_plain |= bool(indices) and not shape.strip("_(·,)")
    use = (spelling, shape, indices, is_vector, is_event, *map(lowering.is_vector, args))
    name = lowering.names.of(
        use, public_name(spelling) + shape * (not is_plain), applied=is_call or bool(said.random)
    )
    lowering.spellings[name] = spelling
    kinds = {
        "vectors": is_vector,
        "events": is_event,
        "random": said.random and not (is_call or is_event),
        "integers": sort is Sort.NUMBER and (said.integer if args else spelling in lowering.survey.integers),
    }
    for kind in filter(kinds.get, kinds):
        lowering.declared[kind].add(name)
    # The kernel does not know that x_i is a part of x, or that f(x) is a value of the f in L(f).
    is_coded = sort in (Sort.OTHER, Sort.SET, Sort.FUNCTION) or (sort is Sort.EVENT and is_call)
    if is_coded or (layers and layers[0].args[0] in lowering.survey.bare):
        lowering.unknown_names.add(name)
    if is_call and said.random:
        lowering.declared["random"].add(OUTCOME.name)
        args.append(OUTCOME)
    term = Term("call" if is_call else "entry" if args else "variable", *args, name=name, indices=indices)
    return Term("Occurs", term) if is_event else term


HANDLERS: dict[str, Handler] = dict.fromkeys(("variable", *DRESSINGS), symbol)

"""Using general statements: lemmas, classical lemmas and definitions."""

from typing import Annotated

from boundkit.kernel.examples import keeping_arguments
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import (
    Name,
    Names,
    Statement,
    Statements,
    Values,
    ValuesAndFunctions,
    as_statement,
    one_of,
    plain,
)
from boundkit.kernel.goals import Goal, instantiate
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.records import Classical
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import Lambda, Term, substitute
from boundkit.kernel.library import Library
from boundkit.kernel.rules.registry import rule

CLASSICAL = {name: lemma for record in OPERATORS.values() for name, lemma in record.lemmas.items()} | {
    "the binomial theorem":
        Classical("Eq(Sum(binomial(n, k)*x**k*y**(n - k), (k, 0, n)), (x + y)**n)", ("n >= 0",), ("n",)),
    "the exponential series": Classical("Eq(Sum(x**k/factorial(k), (k, 0, oo)), exp(x))"),
    "the series of cosh": Classical("Eq(Sum(x**(2*k)/factorial(2*k), (k, 0, oo)), cosh(x))"),
    "the series of sinh": Classical("Eq(Sum(x**(2*k + 1)/factorial(2*k + 1), (k, 0, oo)), sinh(x))"),
    "the binomial series": Classical(
        "Eq(Sum(binomial(n + k, k)*x**k, (k, 0, oo)), 1/(1 - x)**(n + 1))",
        ("n >= 0", "x > -1", "x < 1"), ("n",),
    ),
    "the logarithmic series": Classical("Eq(Sum(x**k/k, (k, 1, oo)), -log(1 - x))", ("x >= -1", "x < 1")),
}  # fmt: skip
_CHANGES_A_LIMIT = "a function's value may change the points along which a limit is taken"


@rule
def lemma(
    goal: Goal, claim: Statement, assuming: Statements, integers: Names, values: ValuesAndFunctions
) -> list[Goal]:
    """Prove a general statement, and show its assumptions at some values; its claim is then a fact there.

    - Needs: integers get integer values; a name with no value stands for itself. A function or family whose
      arguments are plainly defined may get a formula; unless that is defined everywhere, the claim must be
      defined with it.
    - Leaves: the lemma, from its own assumptions alone; those assumptions at the values; go on.
    """
    general = Goal.start(claim, assuming, integers)
    whole = general.context.integers & _given(general, values)
    functions = {name for name, value in values.items() if isinstance(value, Lambda)}
    # A formula needs a value only where it is applied: the lemma holds with any value elsewhere.
    total = {name: value for name, value in values.items() if name in whole or name not in functions}
    instantiate(goal.context, whole, total)
    for statement in (claim, *assuming) if functions else ():
        kept = keeping_arguments(statement, functions, general.context.integers)
        require(kept is statement, "a function with a value has an argument that may be undefined")
    premises = goal.showing(substitute(terms.conjunction(*general.assumed), values))
    try:
        instantiate(goal.context, (), {name: values[name] for name in functions})
    except Rejected:
        require(all(functions.isdisjoint(x.free) for x in _limits(general)), _CHANGES_A_LIMIT)
        goal.context.require_defined(substitute(claim, values))
    return [general, premises, goal.knowing(substitute(claim, values))]


@rule
def classical(goal: Goal, name: Name, values: Values) -> list[Goal]:
    """A statement that is taken on trust, at some values.

    - Needs: as for `lemma`.
    - Leaves: the assumptions at the values; go on.
    """
    claim, assuming, integers = CLASSICAL[one_of(name, CLASSICAL)]
    return lemma(goal, as_statement(claim), list(map(as_statement, assuming)), list(integers), {**values})[1:]


@rule
def use(
    goal: Goal,
    library: Library,
    lemma: Annotated[int, plain(int)],
    values: ValuesAndFunctions,
) -> list[Goal]:
    """A lemma of the library, where its assumptions are facts. Functions and families may get values.

    - Needs: as for `lemma`, but a function or family may get a formula, unless it stands in an assumption
      that may be undefined; the lemma's assumptions at the values are facts as they stand. Constants are
      folded, so that (t + 1) − 1 is t.
    - Leaves: go on.
    """
    require(0 <= lemma < len(library.lemmas), f"lemma {lemma} has not been proved")
    general = library.lemmas[lemma]
    functions = {name for name, value in values.items() if isinstance(value, Lambda)}
    instantiate(goal.context, general.context.integers & _given(general, values), values)
    for limit in _limits(general):
        require(keeping_arguments(limit, functions, general.context.integers) is limit, _CHANGES_A_LIMIT)
    for assumption in general.assumed:
        # A formula may ignore its argument, and with it what the assumption says by being defined.
        is_total = is_plainly_defined(assumption, general.context.integers)
        require(
            is_total or assumption.free.isdisjoint(functions),
            "a function of a partial assumption has a value",
        )
        if missing := goal.context.lacking(substitute(assumption, values, fold=True)):
            raise Rejected(f"lemma {lemma} assumes {missing[0]}, which is not a fact")
    return [goal.knowing(substitute(general.claim, values, fold=True))]


def _limits(general: Goal) -> list[Term]:
    parts = (terms.subterms(whole) for whole in (general.claim, *general.assumed) if "Limit" in whole.ops)
    return [part for each in parts for part in each if part.op == "Limit"]


def _given(general: Goal, values: terms.Values) -> frozenset[str]:
    """The statement's names, once each value is seen to fit the use of its name."""
    statements = (general.claim, *general.assumed)
    names = frozenset().union(*(statement.free for statement in statements))
    for name, signature in (use for statement in statements if values for use in statement.symbols):
        if name in values and name in names:
            head = value.head if isinstance(value := values[name], Lambda) else terms.variable(name)
            require(
                head.signature == signature,
                f"{name} is a family or a function, or its value is, but not both",
            )
    return names


@rule
def define(goal: Goal, library: Library, name: Name) -> list[Goal]:
    """Some function meets a definition, so a name of which nothing is known may stand for it.

    - Needs: nothing mentions the name.
    - Leaves: go on with its definition.
    """
    require(name in library.definitions, f"{name} has no definition")
    require(not goal.mentions(name), f"{name} is not new")
    return [goal.assuming(library.definition_among(name, goal.context.integers))]

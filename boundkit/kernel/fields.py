"""Reading a certificate's data. Each annotation here carries the function that reads a field of its type."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

from boundkit.errors import InputError
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language.claims import ANY_FUNCTIONS, Vocabulary, read_claim, read_expression, read_term
from boundkit.kernel.language.records import REAL
from boundkit.kernel.language.sorts import check_form, sort_of
from boundkit.kernel.language.terms import Lambda, Term

type Reader[T] = Callable[[object, Vocabulary], T]


def of_type[T](data: object, kind: type[T]) -> T:
    if type(data) is not kind:
        raise Rejected(f"expected {kind.__name__}, found {type(data).__name__}")
    return data


def one_of(data: object, choices: Iterable[str]) -> str:
    require((word := of_type(data, str)) in choices, f"{word[:40]!r} is not one of {', '.join(choices)}")
    return word


def _term(read: Callable[[str, Vocabulary], Term], data: object, words: Vocabulary) -> Term:
    """From text; or, within one process, from a term, which is held to the same form."""
    try:
        return check_form(data) if isinstance(data, Term) else read(of_type(data, str), words)
    except InputError as error:
        raise Rejected(str(error)) from None


def as_any(data: object, words: Vocabulary = ANY_FUNCTIONS) -> Term:
    return _term(read_term, data, words)


def as_statement(data: object, words: Vocabulary = ANY_FUNCTIONS) -> Term:
    require((term := _term(read_claim, data, words)).is_statement, "a number stands for a statement")
    return term


def as_expression(data: object, words: Vocabulary = ANY_FUNCTIONS) -> Term:
    require(sort_of(term := _term(read_expression, data, words)) is REAL, "a statement stands for a number")
    return term


def as_variable(data: object, words: Vocabulary = ANY_FUNCTIONS) -> Term:
    if (term := as_expression(data, words)).op != "variable":
        raise Rejected(f"{term} is not a variable")
    return term


def as_function(head: object, body: object, words: Vocabulary) -> Lambda:
    function = Lambda(as_any(head, words), as_any(body, words))
    parameters = {arg for arg in function.head.args if arg.op == "variable"}
    if function.head.op == "variable" or not function.head.name or len(parameters) < len(function.head.args):
        raise Rejected(f"{function.head} is not a function of distinct variables, such as f(x) or e[i, j]")
    require(
        function.head.is_statement == function.body.is_statement, "a function has a value of the wrong sort"
    )
    as_statement(
        Term("Equivalent" if function.head.is_statement else "Eq", *function)
    )  # each name has one use
    return function


def as_values(data: object, words: Vocabulary) -> dict[str, Term]:
    return {
        as_variable(x, words).name: as_expression(value, words) for x, value in of_type(data, dict).items()
    }


def as_values_and_functions(data: object, words: Vocabulary) -> dict[str, Term | Lambda]:
    found: dict[str, Term | Lambda] = {}
    for key, value in of_type(data, dict).items():
        require((head := as_any(key, words)).name not in found, f"{head.name} has two values")
        found[head.name] = (
            as_expression(value, words) if head.op == "variable" else as_function(head, value, words)
        )
    return found


def as_name(data: object, words: Vocabulary = ANY_FUNCTIONS) -> str:
    require((name := of_type(data, str)).isprintable(), "a name has a character that cannot be printed")
    return name


def list_of[T](read: Reader[T]) -> Reader[list[T]]:
    return lambda data, words: [read(item, words) for item in of_type(data, list)]


def pair_of(first: Reader[Term], second: Reader[Term], complaint: str) -> Reader[tuple[Term, Term]]:
    def read(data: object, words: Vocabulary) -> tuple[Term, Term]:
        require(len(pair := of_type(data, list)) == 2, complaint)
        return first(pair[0], words), second(pair[1], words)

    return read


def choice(*choices: str) -> Reader[str]:
    return lambda data, _: one_of(data, choices)


def plain(kind: type) -> Reader[Any]:
    return lambda data, _: of_type(data, kind)


Statement = Annotated[Term, as_statement]
Statements = Annotated[list[Term], list_of(as_statement)]
Expression = Annotated[Term, as_expression]
Variable = Annotated[Term, as_variable]
Name = Annotated[str, as_name]
Names = Annotated[list[str], list_of(as_name)]
Values = Annotated[dict[str, Term], as_values]
ValuesAndFunctions = Annotated[dict[str, Term | Lambda], as_values_and_functions]
Comparison = Annotated[str, choice("<", "<=", "Eq", ">=", ">")]
Multiples = Annotated[
    list[tuple[Term, Term]], list_of(pair_of(as_expression, as_expression, "a sum is [constant, term]"))
]

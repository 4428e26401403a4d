"""Definitions that are carried from one display to the next, and put in place of their names."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MAX_DEPTH, MAX_LENGTH
from boundkit.kernel.language.terms import Term
from boundkit.kernel.reading.indices import bound_names
from boundkit.notation.latex.quantities import is_quantity
from boundkit.notation.latex.vocabulary import is_letter
from boundkit.paper.indices import Sentence
from boundkit.paper.problems import beyond_the_prover
from boundkit.paper.report import shown

NAMED = ("variable", "entry", "call")
Key = tuple[str, int, str]  # a name, how many indices or arguments it has, and these if they are numbers


def key_of(term: Term) -> Key:
    numbers = all(arg.op == "number" for arg in term.args)
    return term.name, len(term.args), ",".join(arg.text for arg in term.args) * numbers


def keys_in(term: Term) -> set[Key]:
    """The variables, families and functions that `term` depends on: x_1 both itself and as one of the x_i."""
    keys = {key_of(part) for part in terms.subterms(term) if part.op in NAMED and part.name in term.free}
    return keys | {(name, count, "") for name, count, _ in keys}


def is_definition(condition: Term) -> bool:
    subject, body = condition.args[0], condition.args[-1]
    return condition.op == "Eq" and subject.op in NAMED and subject.name not in body.free


@dataclass(frozen=True)
class Definition:
    """`subject = body`. Without a body, the subject is known to be something, but not what."""

    subject: Term
    body: Term | None
    where: str
    explicit: bool = False  # written with := or after "let", so that it is surely no conclusion
    section: int = 0
    particular: bool = False  # it gives one value, as H(Y) = 1 does, whatever letters it has
    guards: tuple[Term, ...] = ()  # it is given only where its parameters meet these

    @property
    def parameters(self) -> list[str] | None:
        """Its indices or arguments, if they are distinct letters, so that it defines every value."""
        names = [arg.name for arg in self.subject.args if arg.op == "variable"]
        return names if len(set(names)) == len(self.subject.args) and not self.particular else None

    @property
    def text(self) -> str:
        return f"{shown(self.subject)} = {shown(self.body) if self.body else '...'}"

    def value_at(self, use: Term) -> Term | None:
        if self.body is None or self.parameters is None:
            return self.body if (use.name, use.args) == (self.subject.name, self.subject.args) else None
        return terms.substitute(self.body, dict(zip(self.parameters, use.args, strict=True)))

    def as_stated(self, sentence: Sentence) -> "Definition":
        """With no more reach than the sentence that holds it gives it."""
        if self.body is None or beyond_the_prover(self.body):
            return replace(self, body=None)
        if not (letters := self.parameters):
            return self
        counting = {"i", "j", "t"} if self.subject.op == "entry" else set()  # as in w_i = 1/n
        particular = any(
            name not in self.body.free | counting | sentence.universal
            or name in sentence.unread
            or (not self.explicit and (sentence.is_particular(name) or _names_one(name, sentence)))
            for name in letters
        )
        return replace(
            self, particular=particular, guards=() if particular else tuple(sentence.guards(letters))
        )


class Definitions:
    def __init__(self, by_key: dict[Key, Definition] | None = None) -> None:
        self.by_key = dict(by_key or {})

    def of(self, use: Term) -> Definition | None:
        return self.by_key.get(key_of(use)) or self.by_key.get((use.name, len(use.args), ""))

    def add(self, definition: Definition) -> bool:
        """Whether it can be used. If not, it still marks its subject as defined."""
        subject, key = definition.subject, key_of(definition.subject)
        self.by_key.pop(key, None)
        try:
            body = definition.body and self.expand(definition.body, [])
        except InputError:
            body = None
        circular = body and (
            subject in terms.subterms(body) if definition.parameters is None else key in keys_in(body)
        )
        # The x of f(x) = E[x Y] is hidden in a name, and could not be replaced.
        usable = bool(
            body and not circular and not (definition.parameters and any(map(is_quantity, body.free)))
        )
        self.by_key[key] = definition if usable else replace(definition, body=None)
        return usable

    def depends(self, term: Term, key: Key) -> bool:
        """Whether `key` would be in `term` written out."""
        reached, waiting = set[Key](), keys_in(term)
        while waiting:
            reached.add(found := waiting.pop())
            if (definition := self.by_key.get(found)) and definition.body:
                own = {(name, 0, "") for name in definition.parameters or ()}
                waiting |= keys_in(definition.body) - own - reached
        return key in reached

    def forget(self, names: Collection[str]) -> None:
        self.by_key = {key: kept for key, kept in self.by_key.items() if key[0] not in names}

    def needs(self, term: Term) -> list[Term]:
        """What must hold for each definition that `term` uses to be given there."""
        found: dict[Term, list[Term]] = {}

        def visit(part: Term) -> list[Term]:
            if part not in found:
                found[part] = []
                inner = [visit(arg) for arg in part.args]
                if part.op in terms.BINDERS:
                    inner[0] = [Term("ForAll", need, *part.args[1:]) for need in inner[0]]
                definition = self.of(part) if part.op in NAMED else None
                if definition and (value := definition.value_at(part)):
                    places = dict(zip(definition.parameters or (), part.args, strict=False))
                    inner += [[terms.substitute(guard, places) for guard in definition.guards], visit(value)]
                found[part] = list(dict.fromkeys(need for needs in inner for need in needs))
            return found[part]

        return visit(term) if any(definition.guards for definition in self.by_key.values()) else []

    def unresolved_in(self, expanded: Term) -> list[Definition]:
        """The definitions that bear on an expanded term and could not be used."""
        return [self.by_key[key] for key in sorted(keys_in(expanded)) if key in self.by_key]

    def expand(self, term: Term, used: list[Definition]) -> Term:
        """`term` with every definition written out. Those that were needed are added to `used`."""
        for _ in range(MAX_DEPTH):
            found = [self.by_key[key] for key in sorted(keys_in(term), reverse=True) if key in self.by_key]
            before = term
            for definition in found:
                changed = _replace(term, definition)
                if changed is not term and definition not in used:
                    used.append(definition)
                term = changed
                if term.depth > MAX_DEPTH or _size(term) > MAX_LENGTH // 5:
                    raise InputError("with its definitions written out it is too large")
            if term is before:
                return term
        raise InputError("its definitions are nested too deep")


def _names_one(letter: str, sentence: Sentence) -> bool:
    """X, T and thetahat are each one thing, unless the sentence says "for all"."""
    return letter not in sentence.universal and (letter.isupper() or not is_letter(letter))


def _replace(term: Term, definition: Definition) -> Term:
    subject = definition.subject
    if definition.body is None or (definition.particular and bound_names([term]) & subject.free):
        return term
    if subject.op == "variable":
        return terms.substitute(term, {subject.name: definition.body})
    done: dict[Term, Term] = {}
    for part in terms.subterms(term):
        rebuilt = terms.rebuild(part, done.__getitem__)
        matches = part.op in NAMED and key_of(part)[:2] == key_of(subject)[:2]
        done[part] = (matches and definition.value_at(rebuilt)) or rebuilt
    return done[term]


def _size(term: Term) -> int:
    sizes: dict[Term, int] = {}
    for part in terms.subterms(term):
        sizes[part] = 1 + sum(sizes[arg] for arg in part.args)
    return sizes[term]

"""What the user declares and assumes, by the options and by `% boundkit:` comments."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import Vocabulary, read_claim
from boundkit.kernel.language.operators import WORDS
from boundkit.kernel.language.terms import Term
from boundkit.kernel.reading.problem import Givens, listed
from boundkit.notation import phrases
from boundkit.notation.latex.declarations import base_of, name_of, names_in, refuse_clashes
from boundkit.notation.latex.macros import Macros
from boundkit.notation.latex.syntax.chains import Chain
from boundkit.notation.latex.syntax.formula import read_math
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.symbols import Sort, Symbol
from boundkit.paper.document.options import Options
from boundkit.paper.document.sentences import Slot
from boundkit.paper.tex.mathematics import written_out
from boundkit.paper.tex.pieces import Directive

DIRECTIVES = (
    "assume, integer, random, event, vector, set, function, variable, log-base, define, forget, reset "
    "and skip"
)
# By the word of a comment, which may also be in the plural.
_DECLARATIONS: dict[str, dict[str, Any]] = {
    "variable": {"sort": Sort.NUMBER},
    "name": {"sort": Sort.NUMBER},
    "integer": {"integer": True},
    "function": {"sort": Sort.FUNCTION},
    "random": {"random": True},
    "event": {"sort": Sort.EVENT},
    "vector": {"sort": Sort.VECTOR},
    "set": {"sort": Sort.SET},
}


def command_of(directive: Directive) -> tuple[str, str]:
    word, rest = re.split(r"[\s:=]+|$", directive.text, maxsplit=1)
    return word.lower(), rest


def _declared_by(options: Options) -> dict[str, list[str]]:
    given = {"variable": options.variables, "function": options.functions, "random": options.random}
    given |= {"event": options.events, "vector": options.vectors, "set": options.sets}
    return {word: names_in(names) for word, names in given.items()} | {"integer": names_in(options.integers)}


def declared_names(options: Options, directives: Iterable[Directive]) -> frozenset[str]:
    """All that the user ever declares, so that `UB` is one name throughout."""
    found = [name for names in _declared_by(options).values() for name in names]
    for word, rest in map(command_of, directives):
        if word.removesuffix("s") in _DECLARATIONS:
            found += re.findall(r"(?<![\\{])\b[A-Za-z]\w*", rest)
    return frozenset(found)


def _at_commas(text: str) -> list[str]:
    """The items of a list, whose own commas are inside brackets."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in ",;" and not depth and not items[-1].endswith("\\"):
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


class Settings:
    def __init__(self, options: Options, spellings: Iterable[str], lexicon: Lexicon, macros: Macros) -> None:
        self.lexicon, self.macros = lexicon, macros
        self.log_base = None if options.log_base is None else base_of(options.log_base)
        self._spellings = {public_name(x): x for x in sorted(spellings, key=lambda x: (-len(x), x))}
        self.declared: dict[str, dict[str, Any]] = {}  # by public name
        self.assumed: set[str] = set()  # the spellings in the user's assumptions
        by_options = _declared_by(options)
        refuse_clashes(by_options)
        for word, names in by_options.items():
            self.declare(word, names)
        assumptions, integers = listed(options.assuming), listed(options.integers)
        symbolic = Givens(
            *([x for x in given if not isinstance(x, str)] for given in (assumptions, integers))
        )
        # A paper's letters bring no symbols, so what sympy has folded to True cannot be had back from them.
        stated = symbolic.assumptions([terms.variable("a letter of the paper")]).values()
        self.declare("integer", symbolic.integers)
        self.assumptions = [self._as_phrase(x) for x in stated]
        self.assumptions += [x for text in assumptions if isinstance(text, str) for x in self.read(text)]
        self._by_options = dict(self.declared)

    def spelling(self, name: str) -> str:
        return self._spellings.get(name, name)

    def symbol(self, spelling: str, said: Symbol) -> Symbol:
        """What the user declares comes before what the text says."""
        if spelling in self.assumed:
            said = replace(said, fully_stated=True)
        if not self.declared or not (fields := self.declared.get(public_name(spelling))):
            return said
        if fields.get("sort") is Sort.VECTOR and said.stated and said.sort in (Sort.MATRIX, Sort.OTHER):
            return said
        return replace(said, **fields, declared=True, stated=said.stated or "sort" in fields)

    def declare(self, word: str, names: Iterable[str]) -> None:
        for name in names:
            fields = self.declared.get(name, {}) | _DECLARATIONS[word]
            if word == "event":  # a later comment overrides what it clashes with
                fields.pop("random", None)
            elif word == "random" and fields.get("sort") is Sort.EVENT:
                del fields["sort"]
            self.declared[name] = {"sort": Sort.NUMBER} | fields if word == "integer" else fields

    def obey(self, word: str, rest: str) -> None:
        if word == "log-base":
            self.log_base = base_of(rest)
        elif word == "forget":
            self.declared = {x: fields for x, fields in self.declared.items() if x not in names_in(rest)}
        elif word == "reset":  # what only settles the notation stays
            kept = {x: {"sort": fields["sort"]} for x, fields in self.declared.items() if "sort" in fields}
            self.declared = kept | self._by_options
        elif word.removesuffix("s") in _DECLARATIONS:
            self.declare(word.removesuffix("s"), names_in(rest))
        else:
            raise InputError(f"{word!r} is not a boundkit comment; they are {DIRECTIVES}")

    def chain_in(self, latex: str) -> Chain | None:
        """Its one chain of relations, if all of it is read."""
        match read_math(written_out(latex, self.macros), self.lexicon):
            case [Chain() as chain] if chain.signs and len(Slot(chain, 0).links) == len(chain.signs):
                return chain
        return None

    def read(self, text: str) -> list[Term]:
        """An assumption in claim text or LaTeX. It may be a list, as in `x, y > 0`."""
        text, sharing, found = text.strip().strip("$"), list[Term](), list[Term]()
        for item in _at_commas(text):
            if re.fullmatch(r"\\?[^\W\d]\w*", item):
                sharing.append(terms.variable(self.spelling(name_of(item))))
                continue
            links = self._links(item)
            if sharing and len(links) != 1:
                break
            found += [*(Term(links[0].op, x, *links[0].args[1:]) for x in sharing), *links]
            sharing = []
        if sharing or not text:
            raise InputError(f"cannot read the assumption {text!r}: write a relation, such as x > 0")
        return found

    def _of_sort(self, sort: Sort) -> frozenset[str]:
        return frozenset(name for name, fields in self.declared.items() if fields.get("sort") is sort)

    def _links(self, text: str) -> list[Term]:
        functions = self._of_sort(Sort.FUNCTION)
        is_claim_text = not WORDS.isdisjoint(re.findall(r"\b([A-Z]\w+)\(", text))
        if re.search(r"[\\{]", text) or (not is_claim_text and any(f"{f}(" in text for f in functions)):
            if (chain := self.chain_in(text)) is None:
                raise InputError(f"cannot read the assumption {text!r}: write one relation, such as x > 0")
            return Slot(chain, 0).links
        called = {x for x, fields in self.declared.items() if fields.get("random") and f"{x}(" in text}
        words = Vocabulary(functions | called, events=self._of_sort(Sort.EVENT), sets=self._of_sort(Sort.SET))
        claim = read_claim(re.sub(r"\b(\w+)'", r"\1prime", text), words)
        return list(map(self._as_phrase, terms.conjuncts(claim)))

    def _as_phrase(self, claim: Term) -> Term:
        return phrases.rewritten(claim, self._as_letter)

    def _as_letter(self, part: Term) -> Term:
        if part.op not in terms.SYMBOLS:
            return part
        letter, args = terms.variable(self.spelling(part.name)), part.args
        if part.name not in self._spellings and (entry := re.fullmatch(r"(\w+)_(\d+|[a-z])", part.name)):
            index = terms.number(int(entry[2])) if entry[2].isdigit() else terms.variable(entry[2])
            letter = Term("subscript", terms.variable(self.spelling(entry[1])), index)
        letter = Term("subscript", letter, *args[: part.indices]) if part.indices else letter
        return Term("apply", letter, *args[part.indices :]) if args[part.indices :] else letter

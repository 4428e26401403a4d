"""The rows that may bear on some statements. Each level has those of the one before, and more."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.spaces import difference
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft
from boundkit.prover.tactics.vectors import extremes, forms, geometry, instances, rows
from boundkit.prover.tactics.vectors.rows import Row
from boundkit.prover.tactics.vectors.totals import Range, Total, ends_of
lazy from boundkit.prover.tactics.vectors.means import Mean

LEVELS = 3
MOST_VECTORS, MOST_PAIRED, MOST_NORMS, MOST_TOTALS, MOST_NESTED = 14, 8, 6, 3, 2


class Offer:
    """The first seed is the claim. `within` has the totals that the offer stands inside."""

    def __init__(
        self,
        draft: Draft,
        seeds: Sequence[Term],
        level: int,
        within: tuple[Total, ...] = (),
        conditional: Sequence[Total] = (),
    ) -> None:
        self.draft, self.seeds, self.level, self.within = draft, list(seeds), level, within
        self.look()
        self.inner: list[Inside] = []
        for total in itertools.islice(self.totals(conditional), MOST_TOTALS * (len(within) < MOST_NESTED)):
            self.inner.append(inside := Inside(self, total))
            if more := list(inside.seen_outside()):
                self.seeds += more
                self.look()

    def look(self) -> None:
        draft, seeds = self.draft, self.seeds
        is_in_a_sum = any(isinstance(total, Range) for total in self.within)
        found = instances.facts(draft, seeds, self.level > 0 and not self.within, is_in_a_sum)
        found += extremes.closed_forms(draft, filter(self.is_new, seeds)) if self.within else ()
        names = forms.vector_names([*seeds, *draft.goal.context.facts])
        self.equations = list(geometry.equations(found, names))
        self.facts = [row for row in found if not forms.is_equation(row.statement, names)]
        gaps = [Term("Norm", difference(*row.statement.args)) for row in self.equations]
        self.given = [*seeds, *(row.statement for row in self.facts if row.is_given)]
        self.parts = shapes.visible(*self.given, *gaps, *(row.statement for row in self.facts))
        written = forms.written_vectors(self.parts)
        self.atoms = geometry.atoms(draft, written)
        first = geometry.directions(draft, written)[:MOST_VECTORS]
        self.vectors = geometry.directions(draft, first + self.atoms)

    def is_new(self, term: Term) -> bool:
        """Whether an offer outside this one could not have dealt with it."""
        return not self.within or self.within[-1].varies(term)

    def new_parts(self, *ops: str) -> list[Term]:
        return [part for part in self.parts if part.op in ops and self.is_new(part)]

    def totals(self, conditional: Sequence[Total]) -> Iterator[Total]:
        """Means come first, as they may bring sums to light."""
        yield from conditional
        if self.new_parts("MeanOf", "VectorMean"):
            yield Mean(self.draft)
        recurrences = [] if self.within else list(filter(forms.is_recurrence, self.draft.goal.assumed))
        ranges = (ends_of(self.draft, binder) for binder in self.new_parts("Sum", "VectorSum") or recurrences)
        for ends in (ends for ends in dict.fromkeys(ranges) if not any(map(terms.is_infinite, ends))):
            with suppress(Rejected):
                yield Range(self.draft, *ends)

    def numbers(self) -> list[Term]:
        """What should have a name: at first only what the claim has."""
        vectors = forms.written_vectors(self.given, ("Norm",)) if self.level > 0 else []
        vectors += forms.written_vectors(self.given) + self.vectors if self.level > 1 else []
        return [
            *(p for p in shapes.visible(*self.seeds[: 1 + 5 * self.level]) if p.op in ("call", "MeanOf")),
            *(part for part in shapes.visible(*self.seeds[:1]) if part.op == "Inner"),
            *(Term("Norm", u) for u in geometry.directions(self.draft, vectors)[:MOST_NORMS]),
            *(whole for inside in self.inner for whole in inside.mean_sizes()),
            *(whole for inside in self.inner for *_, products in inside.pairs() for whole in products),
        ]

    def rows(self, norms: list[Term]) -> Iterator[Row]:
        """`norms` has the vectors whose norms have names, and so may stand in coefficients."""
        yield from self.facts
        yield from (found for row in self.facts for found in rows.consequences(row))
        for row in self.equations:
            yield from geometry.projections(row, dict.fromkeys([*self.atoms, *row.statement.args]))
        yield from geometry.lengths(self.vectors)
        multiples = [u for u in forms.written_vectors(self.seeds, ("Norm",)) if u.op == "Scaled"]
        yield from geometry.cauchy_schwarz(norms, self.vectors + multiples)
        sized = geometry.directions(self.draft, [*norms, *forms.written_vectors(self.given, ("Norm",))])
        yield from geometry.polygons(self.draft, list(filter(self.is_new, sized)), self.vectors)
        if self.seeds[0].op in terms.INEQUALITIES and not self.within:
            yield from geometry.completed_squares(self.draft, self.draft.gap_of(self.seeds[0]))
        if self.level > 0:
            yield from geometry.small_squares(self.vectors[:MOST_PAIRED], 2)
        if self.level > 1:
            yield from geometry.small_squares(self.atoms[: MOST_PAIRED // 2], 3)
            yield from geometry.residuals([p for p in shapes.visible(*self.seeds[:1]) if p.op == "Inner"])
        for inside in self.inner:
            yield from inside.rows(norms)


class Inside:
    """The offer inside a total, and what it gives the one outside."""

    def __init__(self, outer: Offer, total: Total) -> None:
        self.outer, self.total = outer, total
        bodies = [
            Term("Norm", total.body(whole)) if whole.op in forms.VECTORS else total.body(whole)
            for whole in self.wholes
        ]
        self.centres = list(total.at_the_centre(bodies)) if outer.level > 0 else []
        seeds = [*bodies, *self.centres, *outer.seeds]
        self.offer = Offer(total.inside, seeds, outer.level, (*outer.within, total))

    @property
    def wholes(self) -> list[Term]:
        owned = filter(self.total.owns, self.outer.parts)
        return [part for part in owned if self.outer.is_new(part) or part.op == "VectorSum"]

    @property
    def sizes(self) -> list[Term]:
        return [p for p in shapes.visible(*self.offer.given) if p.op == "Norm" and self.total.varies(p)][:3]

    def mean_sizes(self) -> Iterator[Term]:
        """The total of the first norm that varies."""
        for size in self.sizes[:1] if self.outer.level > 0 else ():
            with suppress(Rejected):
                self.total.outside.goal.context.require_defined(whole := self.total.of(size))
                yield whole

    def seen_outside(self) -> Iterator[Term]:
        """What the rows will mention once they are outside."""
        yield from self.centres
        for part in (part for part in self.offer.parts if part.op in forms.TOTALS):
            if not self.total.varies(part) and part not in self.outer.parts:
                yield Term("Inner", part, part) if part.op in forms.VECTORS else part
        yield from self.total.brings(self.offer)

    def pairs(self) -> Iterator[tuple[Term, Term, list[Term]]]:
        """Two vectors that vary, with the totals that Cauchy-Schwarz relates: of u·u, u·v and v·v."""
        total, claim = self.total, self.outer.seeds[:1]
        bases = (part.args[0] for part in shapes.visible(*claim) if part.op in ("sqrt", "**"))
        if self.outer.level > 0 and any(map(total.owns, shapes.visible(*bases))):
            vectors = filter(total.varies, forms.written_vectors(map(total.body, self.wholes)))
            for u, v in itertools.combinations(itertools.islice(vectors, 3), 2):
                products = [total.of(Term("Inner", *pair)) for pair in ((u, u), (u, v), (v, v))]
                with suppress(Rejected):
                    total.outside.goal.context.require_defined(*products)
                    yield u, v, products

    def rows(self, norms: list[Term]) -> Iterator[Row]:
        total, wholes, links = self.total, self.wholes, list(self.total.more(self.offer))
        fixed = [u for u in dict.fromkeys(self.outer.atoms + self.offer.atoms) if not total.varies(u)]
        for whole, vector in itertools.product((w for w in wholes if w.op in forms.VECTORS), fixed):
            with suppress(Rejected):
                links.append(total.link(vector, whole))
        yield from links
        products = (whole for *_, three in self.pairs() for whole in three)
        for whole in shapes.visible(*wholes, *products, *(row.statement for row in links)):
            yield from total.split(whole) if total.owns(whole) and whole.op not in forms.VECTORS else ()
        inner = itertools.chain(self.offer.rows(norms), self.spreads(norms))
        yield from total.rows(inner, total.weights([total.body(whole) for whole in wholes]))

    def spreads(self, norms: list[Term]) -> Iterator[Row]:
        """Rows that compare what varies with numbers outside, as in Markov's or Jensen's inequality."""
        total = self.total
        for u, v, (first, mixed, second) in self.pairs():
            yield geometry.square(forms.moved(Term("Scaled", second, u), (-mixed, v)))
            yield geometry.square(forms.moved(Term("Scaled", first, v), (-mixed, u)))
        yield from rows.markov(filter(terms.is_indicator, shapes.visible(*self.offer.given)))
        centres = [*(Term("Norm", vector) for vector in norms), *self.mean_sizes()]
        centres += [whole for whole in self.wholes if "Norm" in whole.ops and "**" not in whole.ops]
        scales = dict.fromkeys((terms.ONE, total.size))
        for size, centre, scale in itertools.product(self.sizes, centres[:4], scales):
            yield rows.square_of_a_number(scale * size - centre)

"""The kernel: all that a verdict trusts, besides FLINT and z3. It imports no search.

Its whole interface:

    check(certificate) -> Checked       returns only if the certificate establishes its verdict
    Givens(assuming, integers, ...).problem(claim) -> Problem
                                        a caller's text or sympy, as a certificate states it
    Rejected                            what the kernel raises when it declines

`check` is these three in turn, which the logic of result files calls as it goes:

    add_definition(library, data)       a function, by a formula or by recursion
    add_lemma(library, data) -> int     a statement with its steps, for later steps to `use`
    conclude(library, data) -> Checked  the certificate's own claim

A claim has two goals. That of a proof is about every dimension and set. That of a point is a special case of
it, with coordinates and finite sets.

A search may try steps with `rules.apply(goal, step)`, and ask a goal's context what follows. Nothing that
it learns that way is a verdict.

Read the folder in this order:

    language/       terms, the table of operators, sorts, claim text, sympy in and out
      unfolding     a claim about sets, properties and vectors as one about numbers; spaces has the operators
      elaboration   a random variable as a function of the outcome, and what is taken to exist
    reading/        what a caller said, with nothing dropped or guessed
    values, evaluation                  what a term means at a point
    rational, algebra, atoms, signs     normal forms, and what z3 is told of their signs
    special_forms, inverses             the normal forms of sin, cos and gamma; KlInverse and BinomialLimit
    gram, suprema   the normal forms of vectors and of suprema, and where a supremum exists
    congruence      what z3 is told of functions and sums; smt is the one door to it
    context, goals  what is known, what is defined, and what is left to prove; neighbours picks a few facts
    outcomes, integrability             what holds almost surely, what a term depends on, which means exist
    calculus, limits, integrals, boxes  derivatives, limits, where an integral exists, branch and bound
    expansions, quadrature              what limits are read from; integrals in balls
    rules/          one file for each theory; fields reads their data
    finite_laws, tame_means             the law at a point, and what means are under it
    library, examples, certificate      definitions and lemmas, points, and the whole check
"""

import lazy_loader

# Lazy, so that reading a claim loads neither FLINT nor z3.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

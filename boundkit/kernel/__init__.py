"""The trusted part of the prover. Only `certificate.check` can say that a claim is proved or refuted.

Read in this order: evaluation (what terms mean), rational, algebra and atoms (normal forms), solver,
context (entailment and definedness), calculus, limits and boxes, goals, rules, and certificate. Besides
these files it trusts the claim parser and its terms, FLINT, and z3 on polynomials. It imports neither sympy
nor the tactics.
"""

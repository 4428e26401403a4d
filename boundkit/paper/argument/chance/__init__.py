"""Steps about means, masses and entropies, restated in terms that the prover has a theory of."""

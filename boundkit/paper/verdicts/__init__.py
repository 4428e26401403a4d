"""From the prover's answers about a step to its label."""

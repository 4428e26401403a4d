"""Laws that satisfy the assumptions: examples for a proof, and counterexamples."""

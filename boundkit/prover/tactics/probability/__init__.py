"""The search for proofs and counterexamples about random variables."""

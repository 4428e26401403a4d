"""The search for a point: a counterexample, or an example of the assumptions."""

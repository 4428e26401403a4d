"""A paper as a document: its sections, results, proofs and scopes, and the part that each formula plays."""

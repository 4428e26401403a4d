"""Means, probabilities and laws, and what is random in them."""

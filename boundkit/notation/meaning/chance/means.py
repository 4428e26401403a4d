"""Means and probabilities as the kernel's."""

lazy from boundkit.notation.meaning.lowering import Handler

HANDLERS: dict[str, Handler] = {}

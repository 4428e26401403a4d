"""Vectors and matrices. To the kernel a matrix is one more vector, and a product of them an unknown one."""

from boundkit.notation.meaning.linear import gradients, norms
from boundkit.notation.meaning.linear.orders import with_consequences
from boundkit.notation.meaning.linear.products import prepared

__all__ = ["HANDLERS", "prepared", "with_consequences"]

HANDLERS = norms.HANDLERS | gradients.HANDLERS

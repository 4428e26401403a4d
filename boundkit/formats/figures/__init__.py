"""Matplotlib figures of audits, comparisons and bounds.

Each function draws on `ax` and returns it. Without `ax` it makes a figure of its own, and leaves pyplot and
its backend alone; as a cell's last value that shows in Jupyter, with no set-up. To show a figure elsewhere,
or to set several side by side, pass your own axes.

Labels stay text, and a long one is shortened in its middle. For PDF or PNG in a script that DejaVu Sans
lacks, set matplotlib's `font.family`.
"""

import lazy_loader

# Lazy, so that a figure of the bounds does not wait for scikit-learn. The names are in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

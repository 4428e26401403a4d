"""State a bound, prove it or break it, hold it against trained classifiers, and export it to LaTeX."""

import lazy_loader

from boundkit import formats as formats  # registers the displays for notebooks

# The public names are listed once, in __init__.pyi, where type checkers see them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

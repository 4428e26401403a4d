"""scikit-learn estimators that reduce a multiclass problem to binary ones."""

import lazy_loader

# Lazy, so that reading rows and labels does not wait for scikit-learn. The names are in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

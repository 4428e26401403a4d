"""Data sets, error matrices and codes, read from files as people, programs and spreadsheets save them."""

import lazy_loader

# Only data sets need Arrow, which takes a while to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

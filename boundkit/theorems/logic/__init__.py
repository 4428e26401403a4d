"""A small logic whose rules build the kernel's certificates. docs/own-results.md is its manual."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Data sets, predictions, errors and codes, read from files as people and programs save them.

A file's ending says how it is read. It either gives the result of its clean form, or an `InputError` that
names the line, the column and the cause.
"""

import lazy_loader

# Only data sets need Arrow, which takes a while to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Tables in; documents, pages and figures out."""

import lazy_loader

from boundkit import notebooks

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["figures"])

notebooks.register("latex", f"{__name__}.latex", "notebook_latex")
notebooks.register("html", f"{__name__}.pages", "fragment")

"""Export to LaTeX. Fragments need amsmath, amssymb, booktabs and graphicx at most."""

from boundkit.formats.latex.export import latex, notebook_latex

__all__ = ["latex", "notebook_latex"]

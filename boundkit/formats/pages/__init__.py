"""Reports as HTML: one self-contained page, or a fragment for a notebook. Neither has a script."""

import os
from functools import cache

import jinja2

from boundkit.errors import InputError
from boundkit.files import PAGE, write_whole
from boundkit.formats.pages.contents import Contents, as_formula
from boundkit.formats.pages.mathml import typeset
from boundkit.paper.report import CheckReport
from boundkit.theorems.report import VerifyReport
lazy from boundkit.empirical.audits.report import AuditReport
lazy from boundkit.empirical.compare import CompareReport
lazy from boundkit.empirical.limits.risk import RiskBound
lazy from boundkit.formats.pages import audit, comparison, paper, verification

__all__ = ["fragment", "page", "write_page"]

type Report = CheckReport | VerifyReport | AuditReport | RiskBound | CompareReport


def write_page(report: Report, path: str | os.PathLike[str]) -> None:
    """Write a report as one HTML page that works offline.

    The page has no script, and its figures and styles are inside it. The verdict comes first, then the
    evidence. Mathematics is MathML; a formula that cannot be converted faithfully is shown as plain text.

    Parameters
    ----------
    report
        What `check_latex`, `verify`, `audit`, `risk_bound` or `compare` returned.
    path
        The file to write. It is written whole and then moved into place.

    Raises
    ------
    InputError
        If the page would replace a file of yours. An earlier page of boundkit's may be replaced.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import boundkit as bk
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "risk.html")
    ...     bk.write_page(bk.risk_bound([0, 1, 1, 0], [0, 1, 0, 0]), path)
    ...     path.exists()
    True
    """
    write_whole(path, page(report), PAGE)


def page(report: Report) -> str:
    """Return the page that `write_page` writes."""
    return _render(report, "page.html")


def fragment(report: Report) -> str:
    """Return the page's body, with styles that reach nothing outside it, for a page of your own."""
    return _render(report, "fragment.html")


def _render(report: Report, frame: str) -> str:
    found = _contents(report, in_notebook=frame == "fragment.html")
    return _templates().get_template(frame).render(vars(found), report=report, **found.details)


def _contents(report: Report, *, in_notebook: bool) -> Contents:
    """Each kind is imported only when those before it do not fit, since the later ones load more."""
    if isinstance(report, CheckReport):
        return paper.contents(report, in_notebook=in_notebook)
    if isinstance(report, VerifyReport):
        return verification.contents(report)
    if isinstance(report, RiskBound):
        return audit.risk_contents(report)
    if isinstance(report, AuditReport):
        return audit.contents(report)
    if isinstance(report, CompareReport):
        return comparison.contents(report)
    raise InputError(
        f"a page shows a report from check_latex, risk_bound, verify, audit or compare, not "
        f"{type(report).__name__}"
    )


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"typeset": typeset, "as_formula": as_formula}
    return templates

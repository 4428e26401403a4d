"""The one exception for bad input."""


class InputError(ValueError):
    """What the caller gave cannot be used; the message names the cause.

    It is a `ValueError`. The command line prints its message on one line, and exits with status 2.

    Examples
    --------
    >>> import boundkit as bk
    >>> try:
    ...     bk.risk_bound(["cat", "dog"], ["cat"])
    ... except bk.InputError as error:
    ...     print(error)
    y_true has 2 rows, but y_pred has shape (1,)
    """

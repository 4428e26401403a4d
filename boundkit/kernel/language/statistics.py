"""The operators that bounds on an error rate are written with."""

from boundkit.kernel.language.records import Operator

RECORDS: list[Operator] = []

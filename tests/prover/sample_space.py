"""A finite probability space with every outcome written out. It shares no code with the kernel."""

import itertools
import math
import operator
from collections import defaultdict
from fractions import Fraction

OPERATIONS = {
    "+": lambda *parts: sum(parts),
    "*": lambda *parts: math.prod(parts),
    "/": operator.truediv,
    "**": lambda base, exponent: base ** int(exponent),
    "neg": operator.neg,
    "Abs": abs,
    "Max": max,
    "floor": lambda x: Fraction(math.floor(x)),
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "Eq": operator.eq,
    "Ne": operator.ne,
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Not": operator.not_,
    "Implies": lambda premise, conclusion: conclusion or not premise,
}
BINDERS = {"Sum": sum, "Product": math.prod, "ForAll": all, "Exists": any}


class Space:
    """The product of tables, given as in a certificate. An outcome is a place in `chances`."""

    def __init__(self, tables, **fixed):
        self.chances, self.columns, self.fixed, self.cache = [], defaultdict(list), fixed, {}
        for rows in itertools.product(*(range(len(table["chances"])) for table in tables)):
            drawn = list(zip(tables, rows, strict=True))
            self.chances.append(math.prod(Fraction(table["chances"][row]) for table, row in drawn))
            for table, row in drawn:
                for name, column in table["values"].items():
                    self.columns[name].append(Fraction(column[row]))
        self.outcomes = range(len(self.chances))

    def __call__(self, term, **at):
        """The value of a term. Raises ZeroDivisionError where it has none."""
        key = (term, *(at.get(name) for name in sorted(term.free)))
        if key not in self.cache:
            self.cache[key] = self.value(term, at)
        return self.cache[key]

    def value(self, term, at):
        match term.op, term.args:
            case "number", _:
                return term.value
            case "variable", _:
                return Fraction((self.fixed | at)[term.name])
            case "call", (*indices, outcome):
                entry = "".join(f"[{self(index, **at)}]" for index in indices)
                return self.columns[term.name + entry][at[outcome.name]]
            case "AsFunction", (body, outcome):
                return [self(body, **at | {outcome.name: each}) for each in self.outcomes]
            case "MeanOf", (function,):
                return self.mean(self(function, **at), self.outcomes)
            case "MeanGiven", (function, outcome, group):
                seen = self.seen(group, at)
                alike = [each for each in self.outcomes if seen[each] == seen[at[outcome.name]]]
                return self.mean(self(function, **at), alike)
            case "AlmostAll", (condition,):
                return all(self(condition, **at))
            case "AreIndependent", groups:
                return self.are_independent([self.seen(group, at) for group in groups])
            case "IndependentEntries", (family,):
                return self.are_independent([self.seen(family.args[0], k) for k in self.range(family, at)])
            case (("Piecewise" | "ITE"), (test, then, otherwise)):
                return self(then if self(test, **at) else otherwise, **at)
            case op, (body, *_) if op in BINDERS:
                return BINDERS[op]([self(body, **inside) for inside in self.range(term, at)])
        return OPERATIONS[term.op](*[self(arg, **at) for arg in term.args])

    def range(self, binder, at):
        _, index, low, high = binder.args
        return [at | {index.name: k} for k in range(int(self(low, **at)), int(self(high, **at)) + 1)]

    def mean(self, values, among):
        return sum(self.chances[each] * values[each] for each in among) / sum(self.chances[i] for i in among)

    def seen(self, group, at):
        """What the group's members are at each outcome."""
        if group.op == "AsFunction":
            return self(group, **at)
        if group.op == "Together":
            members = [self.seen(member, at) for member in group.args]
        else:
            members = [self.seen(group.args[0], inside) for inside in self.range(group, at)]
        return [tuple(member[each] for member in members) for each in self.outcomes]

    def masses(self, values):
        found = defaultdict(Fraction)
        for chance, value in zip(self.chances, values, strict=True):
            found[value] += chance
        return found

    def are_independent(self, variables):
        joint = self.masses([tuple(variable[each] for variable in variables) for each in self.outcomes])
        margins = [self.masses(variable) for variable in variables]
        return all(
            joint[row] == math.prod(margin[value] for margin, value in zip(margins, row, strict=True))
            for row in itertools.product(*margins)
        )

"""What a definition says of its subject is no claim, and a choice of a value defines nothing."""

import boundkit as bk


def entries(tex):
    return [(entry.label, entry.read_as) for entry in bk.check_latex(tex, timeout=10).entries]


def test_a_value_that_exists_defines_no_function():
    found = entries(r"\[ \exists y : w(y) = 1. \] For any $y$, \[ w(y) > 0. \]")
    assert "definition" not in dict(found)
    assert found[-1][0] not in ("proved", "follows")


def test_a_defining_condition_is_no_step_but_a_remark_is():
    found = entries(
        r"\begin{definition} A number $x$ is small if $x < 1$. In other words, \[ 2x < 2. \]"
        r"Note that \[ 1 + 1 = 3. \] \end{definition}"
    )
    assert [label for label, _ in found[-2:]] == ["skipped", "refuted"]


def test_a_comma_that_ends_a_clause_makes_no_list():
    tex = r"\[ a + (-b)^k + b^k = a \quad \text{(for odd $k$, $(-b)^k + b^k = 0$)} \]"
    assert not any(
        "contradictory" in step.reason or "k = 0" in step.assumptions for step in bk.check_latex(tex)
    )

import json
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundkit.rounding import Rounding, to_figures, to_float


@pytest.mark.parametrize(
    ("value", "down", "up"),
    [
        (Fraction(1, 3), "0.333", "0.334"),
        (0.041943, "0.0419", "0.042"),
        (0.1, "0.1", "0.1"),
        (0.3, "0.3", "0.3"),
    ],
)
def test_figures_go_the_stated_way(value, down, up):
    assert to_figures(value, 3, Rounding.DOWN) == Decimal(down)
    assert to_figures(value, 3, Rounding.UP) == Decimal(up)


@given(st.fractions(-10, 10))
def test_json_keeps_a_limit_on_its_side(value):
    down, up = (Fraction(json.dumps(to_float(value, way))) for way in (Rounding.DOWN, Rounding.UP))
    assert down <= value <= up
    assert up - down <= abs(value) / 2**51

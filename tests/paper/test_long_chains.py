"""A step that rests on a long run of definitions or hypotheses, and long derivations."""

from itertools import pairwise

import pytest

import boundkit as bk
from boundkit.kernel.reading.problem import Givens

LETTERS = list("bcghpqrsuvwyzBCDGHJK")
ENTRIES = [f"a_{{{i}}}" for i in range(len(LETTERS))]
SPELLINGS = [
    "Define ${} = {}$.",
    "Let ${} = {}$.",
    "Put ${} := {}$.",
    r"Define \[ {} = {}. \]",
    r"\[ {} := {} \]",
]


def last_step(tex):
    return bk.check_latex(tex, timeout=30, cache=False)[-1]


def defined(names, spelling=SPELLINGS[0], body="{0} + 1"):
    values = ["x", *map(body.format, names[:-1])]
    return "Let $x > 0$. " + " ".join(map(spelling.format, names, values, strict=True))


@pytest.mark.parametrize("names", [LETTERS, ENTRIES], ids=["letters", "entries"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_definitions(names, spelling):
    step = last_step(rf"{defined(names, spelling)} Then \[ {names[-1]} = x + 19 \]")
    assert step.label == "proved"
    assert len(step.definitions) == len(names)


@pytest.mark.parametrize("names", [LETTERS, ENTRIES], ids=["letters", "entries"])
@pytest.mark.parametrize(
    ("body", "end", "label"),
    [
        ("{0} + 1", "= x + 20", "refuted"),
        ("{0} + 1", "> 19", "proved"),
        ("{0} + 1", r"\le \exp(x + 18)", "proved"),
        ("{0} + {0}", "= 2^{19} x", "proved"),
        ("({0} + {0})/2 + 1", "= x + 19", "proved"),
    ],
)
def test_what_follows_from_them(names, body, end, label):
    assert last_step(rf"{defined(names, body=body)} Then \[ {names[-1]} {end} \]").label == label


@pytest.mark.parametrize("names", [LETTERS, ENTRIES, ENTRIES[:2]], ids=["letters", "entries", "two"])
def test_a_sign_that_goes_without_saying_at_their_start_gives_no_false_alarm(names):
    doubled = " ".join(f"Let ${new} = {old} + {old}$." for old, new in pairwise(names))
    assert last_step(rf"{doubled} Then \[ {names[-1]} + 1 > 0. \]").label in ("conditional", "unknown")


@pytest.mark.parametrize("names", [LETTERS, ENTRIES], ids=["letters", "entries"])
def test_hypotheses(names):
    supposed = [rf"Suppose that ${a} \le {b}$." for a, b in pairwise(names)]
    step = last_step(rf"{' '.join(supposed)} Then \[ {names[0]} \le {names[10]} \]")
    assert (step.label, len(step.uses)) == ("proved", 10)
    del supposed[5]
    assert last_step(rf"{' '.join(supposed)} Then \[ {names[0]} \le {names[10]} \]").label != "proved"


def test_a_derivation_poses_no_step_again_without_cause(monkeypatch):
    posed, pose = [], Givens.pose
    monkeypatch.setattr(Givens, "pose", lambda *args: posed.append(args[1]) or pose(*args))
    chain = bk.Derivation("x", assuming="x > 0")
    for factor in range(2, 22):
        chain.lt(f"{factor}*x")
    assert chain.status == "proved"
    assert all(posed.count(step.claim.text) == 1 for step in chain)


def test_a_long_run_of_abbreviations():
    where = {f"a{i + 1}": f"a{i} + 1" for i in range(300)}
    assert bk.Derivation("a300", where=where).eq("a0 + 300").status == "proved"
    with pytest.raises(bk.InputError, match="too large"):
        bk.Derivation("a30", where={f"a{i + 1}": f"log(a{i})*a{i}" for i in range(30)})

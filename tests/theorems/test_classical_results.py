"""The classical theorems: what is stored, what their steps prove, and that they are about `bk.bounds`."""

import inspect
import json

import pytest
import sympy

import boundkit as bk
from boundkit.prover import catalogue
from boundkit.theorems import guided_proofs, load

IDS = ["cantelli", "chernoff", "hoeffding", "bernstein", "occam", "binomial-test-set", "pac-bayes-kl"]
IDS += ["perceptron", "online-gradient-descent", "massart", "plurality-vote"]
CLAIMS = {f"{id}.{claim.argument.__name__}": claim for id in IDS for claim in load(id)[0].claims}
delta, m = bk.symbols.delta, bk.symbols.m
# Each makes the bound smaller.
MUTATIONS = {
    "hoeffding": lambda formula: formula.subs(m, 2 * m),
    "occam": lambda formula: formula.subs(sympy.Symbol("p", positive=True), 1),
    "binomial_test_set": lambda formula: formula.subs(delta, sympy.sqrt(delta)),
    "pac_bayes_kl": lambda formula: formula.subs(sympy.sqrt(m), 1),
    "plurality_vote": lambda formula: formula.subs(sympy.Symbol("S", nonnegative=True), 0),
}


class Searched(Exception):
    pass


@pytest.fixture
def without_search(monkeypatch):
    def search(claim, *_, **__):
        raise Searched(claim)

    monkeypatch.setattr(guided_proofs, "prove", search)


def test_the_stored_certificates_are_those_of_the_claims(without_search):
    stored = [catalogue.stored(path.stem) for path in catalogue.FOLDER.iterdir()]
    found = [inspect.unwrap(claim.argument)().certificate for claim in CLAIMS.values()]
    assert sorted(map(json.dumps, found)) == sorted(map(json.dumps, stored))


@pytest.mark.parametrize("name", CLAIMS)
def test_the_steps_prove_it_afresh(name, monkeypatch):
    argument = inspect.unwrap(CLAIMS[name].argument)
    own, stored = argument().certificate, catalogue.stored
    monkeypatch.setattr(catalogue, "stored", lambda name: None if stored(name) == own else stored(name))
    monkeypatch.setattr(guided_proofs, "found", {})
    assert argument().claim == own["claim"]
    assert len(guided_proofs.found) == 1


@pytest.mark.parametrize("name", MUTATIONS)
def test_the_stored_proof_is_no_proof_of_a_smaller_bound(name, monkeypatch):
    bound = bk.bounds.named(name)
    argument = load(bound.proved_in)[0].claims[{"occam": 0, "plurality_vote": 2}.get(name, -1)].argument
    certificate = argument().certificate
    monkeypatch.setattr(bound, "definition", MUTATIONS[name](bound.definition))
    monkeypatch.setitem(argument.__globals__, "theorem", lambda claim, *_, **__: claim)
    assert argument() != certificate["claim"]
    with pytest.raises(bk.InputError, match="does not check"):
        bk.recheck(certificate | {"claim": argument()}, timeout=300)


def test_a_changed_constant_fails_verify(monkeypatch):
    bound = bk.bounds.hoeffding
    monkeypatch.setattr(bound, "definition", MUTATIONS["hoeffding"](bound.definition))
    monkeypatch.setattr(guided_proofs, "SECONDS", 30)
    [(_, claim)] = bk.verify("hoeffding").surprises
    assert "`hoeffding`" in claim.statement


def test_bounds_say_what_is_proved(cli):
    proved = {name: bound for name, bound in bk.bounds.catalogue().items() if bound.proved_in}
    assert proved.keys() == MUTATIONS.keys()
    assert all(bound.proved_in in IDS and bound.cited == bool(bound.proved_for) for bound in proved.values())
    assert not bk.bounds.hoeffding.replace(definition="epsilon").proved_in
    shown = cli("bound", "occam").out
    assert "proved   for a finite class, by `boundkit verify occam`" in shown

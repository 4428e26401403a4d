"""Users keep their certificates. These were written by release 0.1.0: never write them anew."""

import copy
import json
import random
from pathlib import Path

import pytest

import boundkit as bk
from boundkit.kernel.rules import CLASSICAL, RULES

STORED = [json.loads(line) for line in Path(__file__).with_name("version_1.jsonl").read_text().splitlines()]
RULES_OF_VERSION_1 = 21
ONE_OF_EACH_RULE = STORED[:22]  # the rest are for the benchmarks' claims


def name_of(certificate):
    return certificate["claim"][:40]


@pytest.mark.parametrize("certificate", STORED, ids=name_of)
def test_a_stored_certificate_of_version_1_still_checks(certificate):
    verdict = bk.recheck(certificate, timeout=300)
    assert (verdict.status, verdict.claim) == (certificate["verdict"], certificate["claim"])
    assert list(verdict.assumptions) == certificate["assuming"]


def test_the_stored_certificates_use_every_rule_and_lemma():
    steps = [step for certificate in STORED for step in certificate["steps"]]
    assert len({step["rule"] for step in steps} & set(RULES)) == RULES_OF_VERSION_1
    assert len({step["name"] for step in steps if step["rule"] == "classical"} & set(CLASSICAL)) == 10


def edits(certificate, rng):
    """Another claim, no assumptions, and a step that is gone or whose field is changed."""
    yield certificate | {"claim": f"not ({certificate['claim']})"}
    if not certificate["steps"]:
        yield certificate | {"assuming": [*certificate["assuming"], certificate["claim"]]}
        return
    yield certificate | {"verdict": "refuted", "steps": []}
    yield from [certificate | {"assuming": []}] * bool(certificate["assuming"])
    steps = copy.deepcopy(certificate["steps"])
    last = rng.choice([place for place, step in enumerate(steps) if step["rule"] in ("arithmetic", "boxes")])
    yield certificate | {"steps": steps[:last] + steps[last + 1 :]}
    for step in [step for step in steps if step["rule"] == "combine"][:1]:
        step["rest"] = "0 <= 1000"
        yield certificate | {"steps": steps}


@pytest.mark.parametrize("certificate", ONE_OF_EACH_RULE, ids=name_of)
def test_a_certificate_with_a_changed_claim_assumption_or_step_is_rejected(certificate):
    for edited in edits(certificate, random.Random(0)):
        with pytest.raises(ValueError, match="does not check"):
            bk.recheck(edited, timeout=300)

"""`python -m boundkit.theorems.store [ID...]` writes the stored certificates that are missing or stale."""

import sys

from boundkit.prover import catalogue
from boundkit.theorems import guided_proofs, result_ids, verify

if __name__ == "__main__":
    report = verify(*sys.argv[1:] or result_ids())  # by name, so that all is found in this process
    for name, verdict in guided_proofs.found.items():
        catalogue.store(name, verdict.certificate or {})
        print(f"wrote {name}")
    for _, claim in report.surprises:
        print(f"{claim.verdict}: {claim.statement}: {claim.reason}")
    sys.exit(not report.ok)

"""Time every public function and command, beside its peer, with peak memory. Prints Markdown tables.

python -m benchmarks.run [AREA]... [--data FOLDER] [--size small|usual|10x] [--match TEXT]
                         [--peer-python PATH]
"""

import argparse
import importlib
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import Case, TimedElsewhere, Unavailable, measure

HEADER = "| work | size | time | peak MB | peer | peer ÷ ours |\n|---|---|--:|--:|---|--:|"


def areas() -> list[str]:
    """The modules here that define `cases()`."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return [file.stem for file in files if "\ndef cases(" in file.read_text(encoding="utf-8")]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def row(case: Case) -> str:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prepared = case.prepare()
        work, peer_work = prepared if isinstance(prepared, tuple) else (prepared, None)
        ours = measure(work, case.warm_up)
        peer = ratio = ""
        if peer_work is not None:
            elsewhere = isinstance(peer_work, TimedElsewhere)
            theirs = peer_work if elsewhere else measure(peer_work, case.warm_up)
            peer, ratio = f"{case.peer}: {duration(theirs.seconds)}", f"{theirs.seconds / ours.seconds:,.2f}"
            peer += f" ({peer_work.remark})" if elsewhere else ""
    cells = [case.name, case.size, duration(ours.seconds), f"{ours.peak_bytes / 1e6:.0f}", peer, ratio]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of {', '.join(areas())}; default: all")
    parser.add_argument("--data", type=Path, help="a folder with letter.csv.gz and the other UCI data sets")
    parser.add_argument("--size", choices=["small", "usual", "10x"], action="append")
    parser.add_argument("--match", default="", help="only cases whose name has this text")
    parser.add_argument(
        "--peer-python",
        default=sys.executable,
        help="an interpreter with skl2onnx and onnxruntime, or scikit-learn-intelex; default: this one",
    )
    options = parser.parse_args()
    if not (peer_python := shutil.which(options.peer_python)):
        parser.error(f"--peer-python: {options.peer_python} is not a program")
    # Not resolved, since a virtual environment's interpreter is a link that leads out of it.
    os.environ["BOUNDKIT_BENCHMARK_PEER_PYTHON"] = str(Path(peer_python).absolute())
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # cases run in a scratch folder
    if options.data:
        os.environ["BOUNDKIT_BENCHMARK_DATA"] = str(options.data.resolve())
    for area in options.areas or areas():
        print(f"\n### {area}\n\n{HEADER}")
        for case in importlib.import_module(f"benchmarks.{area}").cases():
            if options.match in case.name and case.size in (options.size or [case.size]):
                try:
                    print(row(case), flush=True)
                except Unavailable as missing:
                    print(f"skipped {case.name}: {missing}", file=sys.stderr)


if __name__ == "__main__":
    main()

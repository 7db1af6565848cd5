"""Run the checks, print one row for each value, and exit with 1 on any miss."""

import argparse
import sys
from pathlib import Path

from benchmarks.verify import CHECKS

LINE = "  {:<60}  {:>22}  {:>22}  {:>9}  {}"


def main() -> int:
    names = sorted({name for check in CHECKS for name in (check.name, check.spec)})
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.verify",
        description="Check rlexp against published, exact and independently simulated values.",
        epilog=f"names: {', '.join(names)}",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="checks or specs; default: all")
    parser.add_argument("--out", type=Path, default="results/verify", help="default: %(default)s")
    arguments = parser.parse_args()
    wanted = set(arguments.names or names)
    if unknown := wanted.difference(names):
        parser.error(f"no check or spec is named {', '.join(sorted(unknown))}; --help lists them")

    print(LINE.format("what", "published", "rlexp", "tolerance", "verdict"))
    verdicts = []
    for check in CHECKS:
        if wanted & {check.name, check.spec}:
            print(f"\n{check.name} ({check.spec}): {check.source}", flush=True)
            for row in check.rows(arguments.out):
                verdict = "ok" if row.holds else "MISS"
                print(LINE.format(row.what, row.published, row.found, row.tolerance, verdict))
                verdicts.append(row.holds)
    print(f"\n{sum(verdicts)} of {len(verdicts)} values hold.")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Each engine's efficiency on simulated ranks, against its aim. It goes on where it stopped."""

import argparse
import filecmp
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROTEINS = 1_600_000
REPEAT_SECONDS = 5
Report = dict[str, Any]


def made(name: str, *command: str | int) -> str:
    """Runs a tercet command, whose last option takes the file's name, unless the file is there."""
    if not Path(name).exists():
        subprocess.run([os.environ["TERCET"], *map(str, command), name, "--quiet"], check=True)
    return name


def search(ranks: int) -> list[str]:
    proteins = made("proteins.faa", "generate", "proteins", "--count", PROTEINS, "--out")
    database = made("proteins.tdb", "makedb", "--in", proteins, "--chunk-size", "4M", "--db")
    queries = made("queries.faa", "generate", "relatives", "--proteins", PROTEINS, "--count", 20_000, "--out")
    return ["blastp", "-d", database, "-q", queries, "--very-sensitive", "-k", "10", "-M", "256M",
            "-o", f"search-{ranks}.tsv"]


def qr(ranks: int) -> list[str]:
    side = round(2000 * math.sqrt(ranks))
    return ["qr", "--random", f"{side}x{side}"]


def lp(ranks: int) -> list[str]:
    return ["lp", made(f"dense-{ranks}.mps", "generate", "lp", "--dense", "--negative", 50, "--rows", 2000,
                       "--columns", 2000 * ranks, "--out")]


def iterations_a_second(report: Report) -> float:
    stages, result = report["ranks"][0]["stage_seconds"], report["result"]
    steps = result["iterations"] + result["first_order_iterations"]
    return float(steps / (stages["dense crash"] + stages["dense simplex"]))


def first_order_steps_a_second(report: Report) -> float:
    return float(report["result"]["first_order_iterations"] / report["ranks"][0]["stage_seconds"]["dense crash"])


@dataclass
class Case:
    command: Callable[[int], list[str]]
    aim: str
    ranks: list[int]
    rates: dict[str, Callable[[Report], float]]  # each would be the same on any ranks at 100%


CASES = {
    "search": Case(search, "85% on 256", [1, 16, 64, 256],
                   {"strong": lambda report: 1 / report["seconds"] / len(report["ranks"])}),
    "qr": Case(qr, "75% on 64", [1, 16, 64],
               {"weak": lambda report: report["result"]["gigaflops"] / len(report["ranks"])}),
    "lp": Case(lp, "70% an iteration on 64", [1, 16, 64],
               {"an iteration": iterations_a_second, "a first-order step": first_order_steps_a_second,
                "whole run": lambda report: 1 / report["seconds"]}),
}


def measure(name: str, ranks: int) -> Report:
    """A short run is the fastest of several: slowed by chance, it would flatter the others."""
    path = Path(f"{name}-{ranks}.json")
    if not path.exists():
        command = [str(ROOT / "jobs/simulate"), "-n", str(ranks), *CASES[name].command(ranks)]
        reports: list[Report] = []
        start = time.monotonic()
        while not reports or time.monotonic() - start < REPEAT_SECONDS:
            subprocess.run([*command, "--quiet", "--report", path], check=True, stdout=subprocess.DEVNULL)
            reports.append(json.loads(path.read_text()))
        path.write_text(json.dumps(min(reports, key=lambda report: report["seconds"])))
    kept: Report = json.loads(path.read_text())
    return kept


def print_case(name: str, counts: list[int]) -> None:
    case = CASES[name]
    reports = {ranks: measure(name, ranks) for ranks in counts}
    print(f"{name}, simulated, against {counts[0]} (aim: {case.aim})")
    for ranks, report in reports.items():
        if name == "search" and not filecmp.cmp(f"search-{counts[0]}.tsv", f"search-{ranks}.tsv", shallow=False):
            sys.exit(f"search-{ranks}.tsv differs from search-{counts[0]}.tsv")
        shares = (f"{kind} {rate(report) / rate(reports[counts[0]]):.1%}" for kind, rate in case.rates.items())
        print(f"{ranks:6} ranks {report['seconds']:9.3f} s   {', '.join(shares)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="See docs/scaling.md.")
    parser.add_argument("folder", type=Path, help="for the input and the reports")
    parser.add_argument("--engines", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--ranks", nargs="+", type=int, metavar="N", help="default: 1 16 64, and 256 for search")
    parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="FOLDER")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    if not (build / "bin/tercet").exists():
        parser.error(f"{build} has no bin/tercet; run jobs/quickstart first")
    os.environ.update(TERCET=str(build / "bin/tercet"), TERCET_SIMULATED=str(build / "lib/libtercet_simulated.so"))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    try:
        for name in arguments.engines:
            print_case(name, arguments.ranks or CASES[name].ranks)
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)


if __name__ == "__main__":
    main()

"""Linear programs beside Clp, HiGHS and GLPK, each with its default method."""

import math
import re
import shutil
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import Command, Harness, Outcome, Row, kind_of

RECIPES = {
    "sparse, 1000 x 2500": "--rows 1000 --columns 2500",
    "sparse, 3000 x 6000": "--rows 3000 --columns 6000 --entries 3",
    "wide, 300 x 50000": "--rows 300 --columns 50000",
    "dense, 1000 x 1000": "--rows 1000 --columns 1000 --dense",
}
NUMBER = r"([-+]?[\d.]+(?:[eE][-+]?\d+)?)"
# What each program prints for an optimum, for an infeasible model and for an unbounded one.
VERDICTS = {
    "tercet": (rf"Objective: {NUMBER}", "Status: infeasible", "Status: unbounded"),
    "Clp": (rf"Optimal objective +{NUMBER}", "PrimalInfeasible", "DualInfeasible"),
    "HiGHS": (rf"(?s)status *: Optimal.*Objective value *: *{NUMBER}", "status *: Infeasible",
              "status *: Unbounded"),
    "GLPK": (rf"(?s).*(?:obj|Objective value) = *{NUMBER}.*OPTIMAL", "NO PRIMAL FEASIBLE",
             "NO DUAL FEASIBLE|UNBOUNDED"),
}
Answer = float | None  # the optimum; infinity if infeasible, minus infinity if unbounded


def peer_commands(model: Path) -> dict[str, Command]:
    commands: dict[str, Command] = {
        "Clp": ["clp", model, "-solve"],
        "HiGHS": ["highs", "--options_file", "highs.options", model],
        "GLPK": ["glpsol", "--nomip", "--lp" if model.suffix == ".lp" else "--freemps", model]}
    return {name: command for name, command in commands.items() if shutil.which(str(command[0]))}


def answer_of(program: str, outcome: Outcome) -> Answer:
    optimal, infeasible, unbounded = (re.search(pattern, outcome.out) for pattern in VERDICTS[program])
    if outcome.code != 0:
        return None
    return float(optimal[1]) if optimal else math.inf if infeasible else -math.inf if unbounded else None


def agree(first: Answer, second: Answer) -> bool:
    return first is not None and second is not None and math.isclose(
        first, second, rel_tol=1e-6, abs_tol=1e-6)


def model_row(harness: Harness, path: Path) -> Row:
    """Against the quickest peer that gives the same answer."""
    model = harness.unpacked([path], "model" + kind_of(path))
    ours = harness.best([harness.tercet, "lp", model, "--relax", "--threads", harness.threads], harness.limit)
    answer = answer_of("tercet", ours)
    row = Row(harness.label(path), ours.seconds, is_right=answer is not None)
    answers: list[Answer] = []
    for name, command in peer_commands(model).items():
        # There is no need to wait for a peer that has lost to another.
        outcome = harness.best(command, row.peer_seconds or harness.limit)
        answers.append(answer_of(name, outcome))
        if agree(answers[-1], answer) and outcome.seconds < (row.peer_seconds or math.inf):
            row.peer, row.peer_seconds = name, outcome.seconds
    if row.peer_seconds is None and any(other is not None for other in answers):
        row.is_right = False
    return row


def group_row(name: str, rows: list[Row]) -> Row:
    compared = [row for row in rows if row.peer_seconds]
    wrong = [row.job for row in rows if not row.is_right]
    group = Row(f"LP: {name}", statistics.geometric_mean(row.seconds for row in compared or rows),
                check=f"{len(compared)} of {len(rows)} answers confirmed by a peer", is_right=not wrong)
    if wrong:
        group.check += f"; no answer or another for {', '.join(wrong)}"
    if compared:
        group.peer = ", ".join(peer for peer, _ in Counter(row.peer for row in compared).most_common())
        group.peer_seconds = statistics.geometric_mean(row.peer_seconds or 0 for row in compared)
    elif peer_commands(Path()):
        group.peer = "none agreed in time"
    return group


def groups(harness: Harness) -> dict[str, list[Path]]:
    if not harness.folder:
        return {name: [harness.generate(f"{name}, seed {seed}.mps", f"lp {recipe} --seed {seed}")
                       for seed in (1, 2)] for name, recipe in RECIPES.items()}
    folders = defaultdict(list)
    for path in harness.files(".mps", ".lp"):
        folders[harness.label(path.parent)].append(path)
    return folders


def compare(harness: Harness) -> Iterator[Row]:
    (harness.scratch / "highs.options").write_text("solve_relaxation=true\n")
    for name, paths in groups(harness).items():
        yield group_row(name, [model_row(harness, path) for path in paths])

"""Drives tercet-glpsol directly, and through PuLP and Pyomo where they are installed."""

import importlib
import importlib.util
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM = os.environ["TERCET_GLPSOL"]
MODEL = "max\n gain: 5 x + 4 y\nst\n wood: 3 x + 2 y <= 12\n hours: x + 2 y <= 8\nend\n"


def run_on(model: str, *flags: str) -> tuple[subprocess.CompletedProcess[str], list[str]]:
    """The run, and the lines of its --write file that are not comments."""
    with tempfile.TemporaryDirectory() as folder:
        source, raw = Path(folder, "model.lp"), Path(folder, "raw")
        source.write_text(model)
        words = [PROGRAM, "--cpxlp", str(source), "-w", str(raw), *flags]
        run = subprocess.run(words, capture_output=True, text=True, check=False)
        lines = raw.read_text().splitlines() if raw.exists() else []
    return run, [line for line in lines if not line.startswith("c")]


class Direct(unittest.TestCase):
    def test_writes_statuses_and_duals(self) -> None:
        _, lines = run_on(MODEL)
        self.assertEqual(lines[0].split()[:6], ["s", "bas", "2", "2", "f", "f"])
        self.assertEqual([line.split()[2] for line in lines[1:5]], ["u", "u", "b", "b"])
        self.assertAlmostEqual(float(lines[1].split()[4]), 1.5)

    def test_refuses_integers_without_nomip(self) -> None:
        integer = MODEL.replace("end", "general\n x\nend")
        run, lines = run_on(integer)
        self.assertEqual((run.returncode, lines), (2, []))
        self.assertIn("--nomip", run.stderr)
        self.assertEqual(run_on(integer, "--nomip")[0].returncode, 0)

    def test_refuses_other_flags_by_name(self) -> None:
        self.assertIn("--interior", run_on(MODEL, "--interior")[0].stderr)

    def test_leaves_the_status_undefined_at_the_time_limit(self) -> None:
        run, lines = run_on(MODEL, "--tmlim", "0")
        self.assertIn("TIME LIMIT EXCEEDED", run.stdout)
        self.assertEqual(lines[0], "s bas 2 2 u u 0")


@unittest.skipUnless(importlib.util.find_spec("pulp"), "PuLP is not installed")
class Pulp(unittest.TestCase):
    def solve(self, least_x: float | None, least_y: float | None) -> tuple[str, Any]:
        pulp = importlib.import_module("pulp")
        problem = pulp.LpProblem("workshop", pulp.LpMaximize)
        x = pulp.LpVariable("chairs_made_on_monday", least_x)
        y = pulp.LpVariable("y", least_y)
        problem += 7 * x + 4 * y
        problem += 3 * x + 2 * y <= 12
        problem.solve(pulp.GLPK_CMD(path=PROGRAM, msg=False, timeLimit=60))
        return pulp.LpStatus[problem.status], x.value()

    def test_reads_each_outcome(self) -> None:
        self.assertEqual(self.solve(0, 0), ("Optimal", 4))
        self.assertEqual(self.solve(5, 0)[0], "Infeasible")
        self.assertEqual(self.solve(0, None)[0], "Undefined")  # as with glpsol itself


@unittest.skipUnless(importlib.util.find_spec("pyomo"), "Pyomo is not installed")
class Pyomo(unittest.TestCase):
    def solve(self, least_x: float | None, least_y: float | None, form: str) -> tuple[str, Any]:
        pyomo = importlib.import_module("pyomo.environ")
        model = pyomo.ConcreteModel()
        model.x = pyomo.Var(bounds=(least_x, None))
        model.y = pyomo.Var(bounds=(least_y, None))
        model.gain = pyomo.Objective(expr=7 * model.x + 4 * model.y + 1, sense=pyomo.maximize)
        model.wood = pyomo.Constraint(expr=3 * model.x + 2 * model.y <= 12)
        model.dual = pyomo.Suffix(direction=pyomo.Suffix.IMPORT)
        solver = pyomo.SolverFactory("glpk", executable=PROGRAM, solver_io=form)
        results = solver.solve(model, timelimit=60, load_solutions=False)
        if results.solution:
            model.solutions.load_from(results)
        return str(results.solver.termination_condition), model

    def test_reads_each_outcome(self) -> None:
        for form in ("lp", "mps"):
            outcome, model = self.solve(0, 0, form)
            self.assertEqual(outcome, "optimal")
            self.assertAlmostEqual(model.x.value, 4)
            self.assertAlmostEqual(model.dual[model.wood], 7 / 3)
            self.assertEqual(self.solve(5, 0, form)[0], "infeasible")
            self.assertEqual(self.solve(0, None, form)[0], "unbounded")


if __name__ == "__main__":
    unittest.main(verbosity=2)

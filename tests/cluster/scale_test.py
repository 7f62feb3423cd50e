"""tercet scale on this machine, and tercet model on what it leaves."""

import csv
import json
import unittest
from html.parser import HTMLParser
from xml.etree import ElementTree

from support import AWKWARD, InFolder

LAUNCH = ["--launch", "mpirun -n {ranks}"]
QR = ["--", "qr", "--random", "{size}x{size}"]


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.links: list[str] = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list) -> None:
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data: str) -> None:
        self.text += data


class Scale(InFolder):
    def rows(self) -> list[dict[str, str]]:
        return list(csv.DictReader(self.text("s/study.csv").splitlines()))

    def test_a_strong_study_gives_the_figures_of_its_reports(self) -> None:
        self.tercet("scale", "--dir", "s", "--threads", "1,2", "--size", 300, *QR)
        seconds = [
            sorted(self.json(f"s/runs/size300-ranks1-threads{threads}-gpus0-run{run}.json")["seconds"] for run in (1, 2, 3))[1]
            for threads in (1, 2)
        ]  # fmt: skip
        row = self.rows()[1]
        self.assertAlmostEqual(float(row["speed_up"]), seconds[0] / seconds[1])
        self.assertAlmostEqual(float(row["efficiency"]), seconds[0] / seconds[1] / 2)
        stages = sum(float(value) for name, value in row.items() if name.startswith("seconds_in_"))
        self.assertAlmostEqual(stages, seconds[1])

    def test_a_weak_study_grows_the_size_and_counts_the_work(self) -> None:
        self.tercet("scale", "--dir", "s", "--threads", "1,4", "--size", 100, "--weak", "--growth", 0.5, *QR)
        one, four = self.rows()
        self.assertEqual((one["size"], four["size"]), ("100", "200"))
        self.assertAlmostEqual(float(four["speed_up"]), 8 * float(one["seconds"]) / float(four["seconds"]))

    def test_it_makes_only_the_missing_runs_and_refuses_another_study(self) -> None:
        study = ["scale", "--dir", "s", "--size", 100, "--repeats", 2]
        self.tercet(*study, *QR)
        (self.folder / "s/runs/size100-ranks1-threads1-gpus0-run2.json").unlink()
        again = self.tercet(*study, "--threads", "1,2", *QR).stderr
        self.assertEqual(again.count("running"), 3)
        self.assertNotIn("threads1-gpus0-run1", again)
        self.assertIn("another study", self.tercet(*study, *QR, "--check", code=2).stderr)
        self.assertIn("other files", self.tercet("scale", "--dir", ".", "--size", 9, *QR, code=2).stderr)

    def test_the_page_stands_alone_and_keeps_names_as_text(self) -> None:
        name = AWKWARD + "{size}.mps"
        self.tercet("scale", "--dir", "s", "--ranks", "1,2", "--size", 50, "--repeats", 1, *LAUNCH, "--",
                    "generate", "lp", "--rows", "{size}", "--out", name, "--then", "lp", name)  # fmt: skip
        page = Page(self.text("s/study.html"))
        self.assertEqual((page.tags.count("svg"), page.tags.count("i"), page.links), (4, 0, []))
        self.assertIn("<i>&,*{size}.mps", page.text)
        self.assertEqual(list(self.folder.rglob("BROKEN")), [])
        for plot in ("time", "speed-up", "efficiency", "stages"):
            ElementTree.parse(self.folder / f"s/{plot}.svg")

    def test_a_failed_run_ends_the_study_with_its_message(self) -> None:
        self.assertIn("absent.npy: cannot read", self.tercet("scale", "--dir", "s", "--", "qr", "absent.npy", code=2).stderr)
        wrong = self.tercet("scale", "--dir", "t", "--ranks", 2, "--launch", "env", "--size", 9, *QR, code=2)
        self.assertIn("had 1 ranks, not 2", wrong.stderr)


class Model(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.tercet("scale", "--dir", "s", "--threads", "1,2", "--size", "200,400,600", "--repeats", 1, *QR)

    def test_from_a_study_to_advice(self) -> None:
        self.tercet("model", "calibrate", "--threads", 1, "--out", "machine.json")
        fitted = self.tercet("model", "fit", "s", "--machine", "machine.json", "--out", "qr.json")
        self.assertIn("update = ", fitted.stdout)
        self.assertIn("Error in time: median", self.tercet("model", "check", "qr.json", "s").stdout)
        question = ["qr.json", "--size", "rows=3000", "columns=400", "--machine", "machine.json"]
        answer = json.loads(self.tercet("model", "predict", *question, "--json").stdout)
        self.assertTrue(0 < answer["seconds"]["low"] < answer["seconds"]["value"] < answer["seconds"]["high"])
        self.assertEqual(answer["extrapolations"], ["rows 3000, where the runs had 200 to 600"])
        self.assertIn("Ask for: --nodes 1 --ranks 1 --threads 1", self.tercet("model", "advise", *question).stdout)

    def test_bad_reports_are_refused_by_name(self) -> None:
        good = self.text("s/runs/size200-ranks1-threads1-gpus0-run1.json")
        for text in ("", "[" * 100000, good[:200], good.replace('"format": 1', '"format": 2'),
                     good.replace('"ranks": 1', '"ranks": 0'), good.replace('"whole_run": true', '"whole_run": false'),
                     good.replace('"command": "qr"', '"command": "lp"')):  # fmt: skip
            (self.folder / "bad.json").write_text(text)
            self.assertIn("bad.json", self.tercet("model", "fit", "s", "bad.json", "--out", "qr.json", code=2).stderr)
        self.assertFalse((self.folder / "qr.json").exists())


if __name__ == "__main__":
    unittest.main()

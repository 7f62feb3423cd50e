"""DIAMOND's and GHOSTZ-GPU's command lines, and what their flags mean."""

import gzip
import unittest

from workbench import TERCET, Workbench, by_query, needs, table_of

READS = "blastx -d p.tdb -q r.fna"
PROTEINS = "blastp -d p.tdb -q q.faa"


class Pipelines(Workbench):
    def setUp(self) -> None:
        super().setUp()
        self.diamond = self.folder / "diamond"
        self.diamond.symlink_to(TERCET)
        self.call(self.diamond, "makedb --ignore-warnings --in p.faa -d made")

    def test_humann(self) -> None:
        version = self.call(self.diamond, "--version").split(" ")[2]
        self.assertGreaterEqual([int(part) for part in version.split(".")], [2, 0, 15])
        self.assertTrue((self.folder / "made.dmnd").exists())
        self.call(self.diamond, "blastx --query r.fna --evalue 1.0 --threads 1 --top 1 --sensitive "
                                "--outfmt 6 --db made --out hits --tmpdir .")
        self.assertEqual(self.text("hits"), self.tercet(f"{READS} -e 1 --top 1 --sensitive"))
        self.assertGreater(len(by_query(table_of(self.text("hits")))), 50)

    def test_eggnog_mapper(self) -> None:
        fields = "--outfmt 6 std qcovhsp scovhsp"
        found = self.call(self.diamond, "blastp -d made.dmnd -q q.faa --threads 2 --tmpdir . --sensitive "
                          "--iterate --ignore-warnings --algo ctg -e 0.001 --query-gencode 11 --matrix "
                          f"BLOSUM62 --gapopen 11 --gapextend 1 --block-size 2.0 -c 1 --top 3 {fields}")
        self.assertEqual(found, self.tercet(f"{PROTEINS} --sensitive --top 3 {fields}"))
        self.assertEqual(len(by_query(table_of(found))), 12)

    def test_orthofinder(self) -> None:
        self.call(self.diamond, "blastp --threads 2 --ignore-warnings -d made -q q.faa -o Blast0_0.txt "
                                "--more-sensitive -p 1 --quiet -e 0.001 --compress 1")
        self.assertEqual(gzip.decompress((self.folder / "Blast0_0.txt.gz").read_bytes()).decode(),
                         self.tercet(f"{PROTEINS} --sensitive"))

    def test_the_target_limit_is_for_a_whole_contig_as_in_diamond(self) -> None:
        self.tercet("generate reads --proteins 200 --count 1 --length 6000 --out contig.fna")
        by_range = self.table("blastx -d made -q contig.fna -k 1")
        self.assertGreater(len(by_range), 2)
        self.assertEqual(table_of(self.call(self.diamond, "blastx -d made -q contig.fna -k1")), by_range[:1])
        every = table_of(self.call(self.diamond, "blastx -d made -q contig.fna -k 0 --max-hsps 0"))
        self.assertLessEqual({tuple(row) for row in by_range}, {tuple(row) for row in every})

    def test_ghostz(self) -> None:
        self.tercet("db -i p.faa -o ghost -l 1073741824 -C F -a 1")
        self.tercet("aln -i r.fna -d ghost -o hits -q d -b 3 -v 1 -F T -l 134217728 -a2 -g 0")
        self.assertEqual(self.text("hits"), self.tercet(f"{READS} --sensitive -e 10 -k 3"))
        self.tercet("aln -i q.faa -d ghost -o hits")
        self.assertEqual(self.text("hits"), self.tercet(f"{PROTEINS} --sensitive -e 10 -k 10"))
        self.assertIn("must be proteins", self.tercet("aln -i q.faa -d ghost -o hits -t d", code=2))

    def test_what_is_not_supported_is_refused_by_name(self) -> None:
        for flags, name in [("-F 15", "--frameshift"), ("--taxonlist 2", "--taxonlist"),
                            ("--long-reads", "--long-reads"), ("-f 5", "--outfmt '5'"),
                            ("-f 6 staxids", "staxids"), ("--unfmt fastq", "--unfmt"),
                            ("--comp-based-stats 4", "--comp-based-stats"), ("--sens", "--sens"),
                            ("--matrix PAM1", "--matrix"), ("--gapopen 3", "11/1")]:
            self.assertIn(name, self.call(self.diamond, f"{READS} {flags}", code=2))


class Limits(Workbench):
    def test_each_limit_selects_from_the_unlimited_hits(self) -> None:
        fields = "-f 6 qseqid sseqid bitscore nident length qcovhsp scovhsp"
        every = by_query(self.table(f"{PROTEINS} --exact -k 0 {fields}"))
        tests = {
            "--top 15 -k 2": lambda rows: [row for row in rows if float(row[2]) >= 0.85 * float(rows[0][2])],
            "--min-score 300 -e 1e-300": lambda rows: [row for row in rows if float(row[2]) >= 300],
            "--id 60": lambda rows: [row for row in rows if 100 * int(row[3]) >= 60 * int(row[4])],
            "--query-cover 99 -k 2": lambda rows: [row for row in rows if float(row[5]) >= 99][:2],
            "--subject-cover 99 -k 2": lambda rows: [row for row in rows if float(row[6]) >= 99][:2],
        }
        for flags, select in tests.items():
            wanted = [row for rows in every.values() for row in select(rows)]
            self.assertTrue(0 < len(wanted) < sum(map(len, every.values())), flags)
            self.assertEqual(self.table(f"{PROTEINS} --exact {flags} {fields}"), wanted, flags)

    def test_filters_and_top_reach_past_the_usual_candidates(self) -> None:
        protein = self.records("p.faa")["protein0"]
        padded = {f"padded{i}": protein + "W" * len(protein) for i in range(300)}
        self.write("many.faa", padded | {"part": protein[:80]})
        self.write("one.faa", {"query": protein})
        self.assertEqual(self.table("blastp -d many.faa -q one.faa --subject-cover 90 -f 6 sseqid"), [["part"]])
        self.assertEqual(len(self.table("blastp -d many.faa -q one.faa --top 0")), 300)

    def test_self_hits_and_the_database_size(self) -> None:
        rows = self.table("blastp -d p.tdb -q p.faa --no-self-hits -k 1")
        self.assertGreater(len(rows), 150)
        self.assertTrue(all(row[0] != row[1] for row in rows))
        small, large = (float(self.table(f"{READS} --dbsize {size}")[0][10]) for size in (10**5, 10**7))
        self.assertAlmostEqual(large / small, 100, delta=1)

    def write_swapped_domains(self) -> None:
        proteins = self.records("p.faa")
        first, second, third = (proteins[f"protein{i}"][:size] for i, size in ((0, 90), (8, 70), (16, 50)))
        self.write("subject.faa", {"subject": third + second + first})
        self.write("query.faa", {"query": first + second + third})

    def test_several_hsps_a_subject(self) -> None:
        self.write_swapped_domains()
        for mode in ("", "--exact"):
            for limit, count in ((1, 1), (2, 2), (0, 3)):
                rows = self.table(f"blastp -d subject.faa -q query.faa {mode} --max-hsps {limit} -f 6 qstart sstart")
                self.assertEqual([int(row[1]) - int(row[0]) for row in rows], [120, -40, -160][:count])

    def test_fasta_serves_as_a_database_and_leaves_nothing(self) -> None:
        (self.folder / "p.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf\n" + self.text("p.faa").encode()))
        names = set(self.folder.iterdir())
        self.assertEqual(self.tercet("blastx -d p.gz -q r.fna -t ."), self.tercet(READS))
        self.assertIn("r.fna", self.tercet("blastx -d r.fna -q r.fna -t .", code=2))
        self.assertEqual(set(self.folder.iterdir()), names)


@needs("diamond")
class BesideDiamond(Workbench):
    def test_its_database_is_recognised_and_the_advice_converts_it(self) -> None:
        self.call("diamond", "makedb --in p.faa -d theirs")
        self.assertIn("diamond getseq --db theirs.dmnd", self.tercet("blastx -d theirs -q r.fna", code=2))
        (self.folder / "back.faa").write_text(self.call("diamond", "getseq --db theirs.dmnd"))
        self.assertEqual(self.tercet("blastx -d back.faa -q r.fna"), self.tercet(READS))

    def test_fields_agree_for_the_same_alignment_under_each_matrix(self) -> None:
        fields = ("qseqid sseqid qstart qend sstart send cigar score length mismatch gapopen gaps nident positive "
                  "qlen slen qframe qstrand qtitle stitle qseq full_qseq full_sseq qseq_translated btop "
                  "pident ppos qcovhsp scovhsp bitscore evalue")
        for matrix in ("BLOSUM45", "BLOSUM50", "BLOSUM62", "BLOSUM80", "BLOSUM90", "PAM30", "PAM70", "PAM250"):
            flags = f"-d p.faa -q r.fna -p 1 --matrix {matrix} --comp-based-stats 0 --masking 0 -f 6 {fields}"
            ours = {tuple(row[:7]): row for row in self.table(f"blastx {flags} --exact --as-diamond")}
            theirs = table_of(self.call("diamond", f"blastx {flags} --swipe"))
            same = [(ours[tuple(row[:7])], row) for row in theirs if tuple(row[:7]) in ours]
            scores = {(*row[:2], row[7]) for row in ours.values()}
            self.assertGreater(sum((*row[:2], row[7]) in scores for row in theirs), 0.97 * len(theirs), matrix)
            self.assertGreater(len(same), max(100, 0.7 * len(theirs)), matrix)  # the others are ties
            for our, their in same:
                self.assertEqual(our[:-6], their[:-6], matrix)
                for first, second in zip(our[-6:-1], their[-6:-1]):
                    self.assertAlmostEqual(float(first), float(second), delta=0.11 if "." in second else 1)
                self.assertAlmostEqual(float(our[-1]) / float(their[-1]), 1, delta=0.3, msg=matrix)


if __name__ == "__main__":
    unittest.main()

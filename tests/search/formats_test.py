"""Each output, read by the tools that users read it with, says what the table says."""

import gzip
import io
import re
import unittest

from workbench import Workbench, needs, table_of

try:
    from Bio import Align, SearchIO, Seq, SeqIO
except ImportError:
    SearchIO = None

FIELDS = "qseqid sseqid qstart qend sstart send score evalue qseq_gapped sseq_gapped"
SEARCHES = ("blastx -d p.tdb -q r.fna --max-hsps 0", "blastp -d p.tdb -q q.faa --max-hsps 0")


class Formats(Workbench):
    def setUp(self) -> None:
        super().setUp()
        proteins = self.records("p.faa")
        swapped = proteins["protein0"][70:] + proteins["protein0"][:70]
        self.write("q.faa", self.records("q.faa") | {"swapped halves": swapped, "nothing": "MKWWHC"})
        self.write("r.fna", {"nothing at all": "ACGT" * 20} | self.records("r.fna"))

    def expected(self, search: str) -> list[list[str]]:
        rows = self.table(f"{search} -f 6 {FIELDS}")
        self.assertGreater(len(rows), 50)
        return rows

    def parse(self, search: str, layout: str) -> list:
        return list(SearchIO.parse(io.StringIO(self.tercet(search)), layout))

    @unittest.skipUnless(SearchIO, "Biopython is not installed")
    def test_biopython_reads_the_table(self) -> None:
        for search in SEARCHES:
            hsps = [hsp for query in self.parse(search, "blast-tab") for hsp in query.hsps]
            self.assertEqual([(hsp.query_id, hsp.hit_id, hsp.hit_start + 1, hsp.evalue) for hsp in hsps],
                             [(row[0], row[1], int(row[4]), float(row[7])) for row in self.expected(search)])

    @unittest.skipUnless(SearchIO and "blast-text" in SearchIO._ITERATOR_MAP, "needs Biopython 1.81 or older")
    def test_biopython_reads_the_pairwise_report(self) -> None:
        for search in SEARCHES:
            queries = self.parse(f"{search} -f 0", "blast-text")
            self.assertIn("nothing", [query.id for query in queries if not query.hits])
            found = [[hsp.query_id, hsp.hit_id, hsp.query_range, hsp.hit_range, hsp.bitscore_raw, hsp.evalue,
                      str(hsp.query.seq), str(hsp.hit.seq)] for query in queries for hsp in query.hsps]
            ranges = lambda ends: (min(map(int, ends)) - 1, max(map(int, ends)))  # noqa: E731
            self.assertEqual(found, [[*row[:2], ranges(row[2:4]), ranges(row[4:6]), int(row[6]), float(row[7]),
                                      *row[8:]] for row in self.expected(search)])
        self.assertEqual(len(queries[-2]["protein0"].hsps), 2)

    @unittest.skipUnless(SearchIO, "Biopython is not installed")
    def test_biopython_rebuilds_the_alignments_from_sam(self) -> None:
        subjects = self.records("p.faa")
        for search in SEARCHES:
            sam = self.tercet(f"{search} -f 101 --unal 0")
            # Biopython knows only bases in the MD tag.
            alignments = list(Align.parse(io.StringIO(re.sub("\tMD:Z:.*", "", sam)), "sam"))
            for one in alignments:
                one.target.seq = Seq.Seq(subjects[one.target.id])
            expected = self.expected(search)
            self.assertEqual([[one.query.id, one.target.id, one[1], one[0]] for one in alignments],
                             [[*row[:2], row[8].replace("*", "X"), row[9]] for row in expected])
            for tag, row in zip(re.findall("MD:Z:(.*)", sam), expected, strict=True):
                self.assertRegex(tag, r"^\d+(([A-Z]|\^[A-Z]+)\d+)*$")
                self.assertEqual(re.sub(r"\d+", lambda run: "=" * int(run[0]), tag).replace("^", ""),
                                 "".join("=" if q == s else s for q, s in zip(*row[8:]) if s != "-"))

    @needs("samtools")
    def test_samtools_sorts_sam_even_with_awkward_names(self) -> None:
        reads = list(self.records("r.fna").values())
        self.write("r.fna", self.records("r.fna") | {"@HD": reads[1], "n" * 300: reads[2], "*": reads[3]})
        self.tercet(f"{SEARCHES[0]} -f 101 -o hits.sam")
        self.call("samtools", "sort -o hits.bam hits.sam")
        records = table_of(self.call("samtools", "view -F 4 hits.bam"))
        self.assertCountEqual([(row[2], row[3], row[5]) for row in records],
                              map(tuple, self.table(f"{SEARCHES[0]} -f 6 sseqid sstart cigar")))
        self.assertIn("nothing\t4", self.call("samtools", "view -f 4 hits.bam"))

    @unittest.skipUnless(SearchIO, "Biopython is not installed")
    def test_queries_are_divided_by_whether_they_have_hits(self) -> None:
        rows = self.table(f"{SEARCHES[0]} --un un.fna --al al.fna --unal 1 -f 6 qseqid sseqid qlen evalue qtitle")
        self.assertEqual(rows[0], ["nothing", "*", "80", "-1", "nothing at all"])
        for name, has_hits in (("al.fna", True), ("un.fna", False)):
            self.assertEqual({record.id: record.seq for record in SeqIO.parse(self.folder / name, "fasta")},
                             {row[0]: self.records("r.fna")[row[0]] for row in rows if (row[1] != "*") == has_hits})
        self.assertIn("two different files", self.tercet(f"{SEARCHES[0]} --un same --out same", code=2))
        self.assertIn("overwrite", self.tercet(f"{SEARCHES[0]} --un r.fna", code=2))

    def test_headers(self) -> None:
        plain = self.tercet(f"{SEARCHES[0]} -f 6 qseqid slen")
        self.assertEqual(self.tercet(f"{SEARCHES[0]} --header simple -f 6 qseqid slen"), "qseqid\tslen\n" + plain)
        lines = self.tercet(f"{SEARCHES[0]} --header -f 6 qseqid slen").split("\n", 3)
        self.assertEqual(lines[2:], ["# Fields: qseqid, slen", plain])

    @needs("zstd")
    def test_compressed_output_is_the_same_on_any_threads(self) -> None:
        search = "blastp -d p.tdb -q p.faa -f 6 std" + " full_sseq" * 12
        plain = self.tercet(search)
        self.assertGreater(len(plain), 4 << 20)
        for flags in ("1 -o one -p 1", "1 -o two.gz -p 2", "zstd -o hits", "1 -o empty -e 0 --id 100 --no-self-hits"):
            self.tercet(f"{search} --compress {flags}")
        one, two, empty = ((self.folder / f"{name}.gz").read_bytes() for name in ("one", "two", "empty"))
        self.assertTrue(one == two and gzip.decompress(one).decode() == plain)
        self.assertTrue(self.call("zstd", "-dc hits.zst") == plain)
        self.assertTrue(empty and not gzip.decompress(empty))


if __name__ == "__main__":
    unittest.main()

"""Search beside DIAMOND, at its fastest flags for each kind of query."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import Command, Harness, Row, kind_of, succeeded

PROTEIN = (".faa",)
DNA = (".fna", ".fq", ".fastq")
PEER_FLAGS = {"blastx": ["-c1"], "blastp": ["--algo", "1"]}
Hits = dict[str, list[tuple[str, float]]]  # each query's subjects and e-values, best first


def inputs(harness: Harness) -> tuple[list[Path], list[Path]]:
    """The database's parts, and the query files."""
    if harness.folder:
        files = harness.files(*PROTEIN, *DNA)
        parts = [path for path in files if path.parent.name == "db"]
        return parts, [path for path in files if path not in parts]
    family = "--family-size 20 --divergence 0.5"
    queries = f"{family} --proteins 100000 --count"
    return [harness.generate("100,000 proteins.faa", f"proteins {family} --count 100000")], [
        harness.generate("50,000 reads.fna", f"reads {queries} 50000"),
        harness.generate("2,000 proteins.faa", f"relatives {queries} 2000")]


def read_hits(path: Path) -> Hits:
    hits: Hits = defaultdict(list)
    with path.open(errors="replace") as table:
        for fields in (line.split("\t") for line in table):
            hits[fields[0]].append((fields[1], float(fields[10])))
    return hits


def recall(found: Hits, other: Hits) -> float:
    """The percentage of the other program's best hits, at e <= 1e-5, that are among these."""
    wanted = [(query, hits[0][0]) for query, hits in other.items() if hits[0][1] <= 1e-5]
    kept = sum(any(hit[0] == best for hit in found.get(query, [])) for query, best in wanted)
    return 100 * kept / len(wanted) if wanted else 100


def timed(harness: Harness, command: Command) -> float:
    return succeeded(harness.best([*command, "--threads", harness.threads])).seconds


def search_row(harness: Harness, queries: Path, mode: list[str], has_peer: bool) -> Row:
    verb = "blastp" if kind_of(queries) in PROTEIN else "blastx"
    plain = harness.unpacked([queries], "queries")
    common: Command = [verb, "--query", plain, *mode, "--evalue", "1e-3", "--max-target-seqs", 25]
    row = Row(f"{' '.join([verb, *mode])}: {harness.label(queries)}",
              timed(harness, [harness.tercet, *common, "--db", "db.tdb", "--out", "ours.tsv"]))
    if has_peer:
        row.peer = "DIAMOND"
        row.peer_seconds = timed(
            harness, ["diamond", *common, *PEER_FLAGS[verb], "--db", "db.dmnd", "--out", "peer.tsv"])
        ours, theirs = (read_hits(harness.scratch / name) for name in ("ours.tsv", "peer.tsv"))
        found, conceded = recall(ours, theirs), recall(theirs, ours)
        row.check = f"finds {found:.1f}% of its best hits; it finds {conceded:.1f}% of ours"
        row.is_right = found >= conceded - 1 - 300 / max(1, len(theirs))  # a point and three queries
    return row


def compare(harness: Harness) -> Iterator[Row]:
    parts, query_files = inputs(harness)
    if not parts:
        return
    has_peer = shutil.which("diamond") is not None
    makedb: Command = ["makedb", "--in", harness.unpacked(parts, "db.faa"), "--db"]
    row = Row(f"makedb: {harness.label(parts[0].parent if harness.folder else parts[0])}",
              timed(harness, [harness.tercet, *makedb, "db.tdb"]))
    if has_peer:
        row.peer, row.peer_seconds = "DIAMOND", timed(harness, ["diamond", *makedb, "db.dmnd"])
        row.check = "ours stores its index; DIAMOND builds one in each search"
    yield row
    for queries in query_files:
        for mode in ([], ["--sensitive"]):
            yield search_row(harness, queries, mode, has_peer)

"""The results as a Markdown table and an SVG plot."""

import html
import math
import re
from pathlib import Path
from urllib.parse import quote

from harness import Row

START, END = "<!-- results of jobs/bench/run -->", "<!-- end of results -->"
HEAD = "| job | tercet, s | peer | peer, s | lead | check |\n| --- | --- | --- | --- | --- | --- |"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def cell(text: str) -> str:
    """File names stay text."""
    return re.sub(r"([\\|`*_\[\]<>&~$])", r"\\\1", printable(text))


def table_line(row: Row) -> str:
    figures = [f"{row.peer_seconds:.3g}", f"{row.lead:.1f}x"] if row.lead else ["", ""]
    check = cell(row.check) if row.is_right else f"**FAILED**: {cell(row.check)}"
    return "| " + " | ".join([cell(row.job), f"{row.seconds:.3g}", row.peer, *figures, check]) + " |"


def plot(rows: list[Row]) -> str:
    """A bar for each lead, on a logarithmic scale that starts from a tie."""
    bars = [(row.job, row.lead) for row in rows if row.lead and row.is_right]
    powers = [0.0, 1.0, *(math.log2(lead) for _, lead in bars)]
    first, last = math.floor(min(powers)), math.ceil(max(powers))
    left, span, step = 20 + 7 * max((len(job) for job, _ in bars), default=0), 440, 22
    bottom = 34 + step * len(bars)

    def x_of(power: float) -> float:
        return round(left + span * (power - first) / (last - first), 1)

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + span + 60}" height="{bottom + 28}" '
             'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>',
             f'<text x="{left}" y="18" font-weight="bold">The fastest peer\'s time over tercet\'s</text>']
    for power in range(first, last + 1):
        parts.append(f'<path d="M{x_of(power)} 28V{bottom}" stroke="{"#ddd" if power else "#000"}"/>'
                     f'<text x="{x_of(power)}" y="{bottom + 16}" text-anchor="middle">{2.0 ** power:g}x</text>')
    for index, (job, lead) in enumerate(bars):
        y, tip = 44 + step * index, x_of(math.log2(lead))
        parts.append(f'<text x="{left - 8}" y="{y + 4}" text-anchor="end">{html.escape(printable(job))}</text>'
                     f'<path d="M{x_of(0)} {y}H{tip}" stroke-width="14" stroke="{"#27a" if lead >= 1 else "#c53"}"/>'
                     f'<text x="{max(tip, x_of(0)) + 5}" y="{y + 4}">{lead:.1f}</text>')
    return "\n".join([*parts, "</svg>\n"])


def split_page(path: Path) -> tuple[str, str]:
    """What comes before the results and after them; a page without any gets them at its end."""
    before, _, rest = (path.read_text() if path.exists() else "").partition(START)
    return before, rest.partition(END)[2] if END in rest else "\n" + rest


def write(path: Path, rows: list[Row], notes: list[str]) -> None:
    picture = path.with_suffix(".svg")
    before, after = split_page(path)
    table = "\n".join([HEAD, *map(table_line, rows)])
    blocks = [START, "\n".join(notes), table, f"![tercet's lead in each job]({quote(picture.name)})", END]
    picture.write_text(plot(rows))
    path.write_text(before + "\n\n".join(blocks) + after)

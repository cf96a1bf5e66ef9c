"""The command line."""

import argparse
import inspect
import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

from contenders import PEERS
from measures import GROWING, MEASURES

QUICK_SCALE = 0.02
GROWTH = """Also takes the measures that have a size at a tenth of it, on Troupe, and shows how each
cost grows. Alone, it stands for all of those."""


@dataclass(frozen=True)
class Options:
    names: set[str]
    without: set[str]
    bin: Path
    scratch: Path
    scale: float
    keep: bool
    json: bool


def parse(description: str) -> Options:
    parser = make_parser(description)
    given = parser.parse_args()
    known = {*MEASURES, "growth"}
    names = set(given.measure) or known
    without = set(given.without.split(",")) - {""}
    for unknown in (names - known) | (without - {peer.name for peer in PEERS}):
        parser.error(f"there is no measure or peer named '{unknown}'; see --help")
    if not given.scale > 0:
        parser.error("--scale must be above 0")
    if names == {"growth"}:
        names |= GROWING
    folders = given.bin.resolve(), given.scratch.resolve()
    return Options(names, without, *folders, given.scale, given.keep, given.json)


def make_parser(description: str) -> argparse.ArgumentParser:
    build = Path(os.environ.get("TROUPE_BUILD_DIR") or Path(__file__).parents[2] / "build")
    parser = argparse.ArgumentParser(
        description=description,
        epilog=methods(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("measure", nargs="*", metavar="MEASURE", help="by default, all")
    add("--without", default="", metavar="PEER,...", help="leave out slurm, nomad or bare")
    add("--bin", type=Path, default=build / "bin", metavar="DIR", help="Troupe's programs")
    add("--scale", type=float, default=1.0, metavar="N", help="multiply all sizes and durations")
    add("--quick", action="store_const", dest="scale", const=QUICK_SCALE, help="small sizes")
    add("--scratch", type=Path, default=Path("/var/tmp"), metavar="DIR", help="a folder on a disk")
    add("--keep", action="store_true", help="keep the daemons' state and logs")
    add("--json", action="store_true", help="print one JSON document")
    return parser


def methods() -> str:
    described = {name: inspect.getdoc(measure) or "" for name, measure in MEASURES.items()}
    entries = (
        textwrap.fill(method, 100, initial_indent=f"  {name:13}", subsequent_indent=" " * 15)
        for name, method in (described | {"growth": GROWTH}).items()
    )
    return "measures:\n" + "\n".join(entries)

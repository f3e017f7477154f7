"""Run parts of the study (by default all), and write docs/calibration/PART.md and the overview."""

import argparse
import os
import sys

from calibration.pages import write_overview, write_page
from calibration.parts import discover, load, run_part
from calibration.study import DATA_VARIABLE, TRIALS, data_folder


def run(name: str, arguments: argparse.Namespace) -> None:
    section = load(name)
    chosen = {index: cell for index, cell in enumerate(section.cells) if arguments.only in cell.name}
    needed = {file for cell in chosen.values() for file in cell.needs}
    if absent := sorted(file for file in needed if not (data_folder() / file).exists()):
        print(
            f"{name}: skipped, and its page left as it was: {data_folder()} has no {', '.join(absent)}. "
            f"Name the folder with --data or {DATA_VARIABLE}.",
            file=sys.stderr,
        )
    elif not chosen:
        print(f"{name}: no cell's name holds {arguments.only!r}.", file=sys.stderr)
    else:
        rows = run_part(name, list(chosen), arguments.trials, arguments.processes, arguments.resume)
        if arguments.only or arguments.trials != TRIALS:
            print(section.describe(rows))
        else:
            write_page(name, section, rows)
            write_overview()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m calibration", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="a module or package in calibration/")
    parser.add_argument("--trials", type=int, default=TRIALS, help="if not the default: print, don't publish")
    parser.add_argument("--only", default="", help="cells whose name holds this text: print, don't publish")
    parser.add_argument("--resume", action="store_true", help="reuse the finished cells in build/")
    parser.add_argument("--data", help=f"the folder of real data; default ${DATA_VARIABLE}")
    parser.add_argument("--overview", action="store_true", help="only rebuild the overview from the pages")
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    if arguments.overview:
        write_overview()
        return
    if arguments.data:
        # Through the environment, it reaches the pool's processes too.
        os.environ[DATA_VARIABLE] = arguments.data
    known = discover()
    if unknown := [name for name in arguments.parts if name not in known]:
        parser.error(f"no part is called {', '.join(unknown)}. There are: {', '.join(known)}")
    for name in arguments.parts or known:
        run(name, arguments)


if __name__ == "__main__":
    main()

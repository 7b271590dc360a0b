"""Every benchmark in turn: `python -m benchmarks RETRIEVAL_FOLDER`. The folder holds `locomo/` and `gitbugs/`."""

import argparse
import subprocess
import sys
from pathlib import Path

MODEL = "Xenova/all-MiniLM-L6-v2"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sessions", type=Path, metavar="FOLDER", help="real Claude Code transcripts to replay")
    parser.add_argument("--notes", type=Path, metavar="FOLDER", help="real agents' notes, a folder for each project")
    parser.add_argument("--repository", type=Path, metavar="FOLDER", help="a clone of a project with a long history")
    options = parser.parse_args()
    folder = options.folder
    runs = [
        ["recall", folder / "locomo", folder / "gitbugs", "--model", MODEL],
        ["scenarios", "--model", MODEL],
        ["speed", "1000", "10000", "100000", "--writes", "1000"],
        ["speed", "--source-files", "100000"],
        ["main_job", folder / "gitbugs"],
        *([name] for name in ("sync", "hooks", "filter", "filter_scale", "guard", "secrets", "scan", "web")),
        ["tidy"],
    ]
    if options.sessions:
        runs += [["sessions", options.sessions], ["digests", options.sessions]]
    if options.sessions and options.notes:
        relevance = ["relevance", options.sessions, options.notes, folder / "gitbugs"]
        runs += [relevance, [*relevance, "--held-out", "--model", MODEL]]
    if options.repository:
        runs += [["precedents", options.repository], ["commit_speed", options.repository]]
    failed = []
    for name, *arguments in runs:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(map(str, failed))}" if failed else 0)


if __name__ == "__main__":
    main()

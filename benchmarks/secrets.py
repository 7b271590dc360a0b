"""How many secrets redaction masks and how much harmless text it spares, beside other scanners.

    python -m benchmarks.secrets [--cases FILE.jsonl] [--notes FOLDER] [--gitleaks PATH] [--detect-secrets PATH]

The cases in data/secrets are made up and model-labelled. A line of FILE.jsonl has either `before`, `secret` (in parts)
and `after`, or `harmless`. FOLDER holds real notes, as markdown or as a corpus.jsonl.
kcpgit scores only if no six characters in a row of a secret are left. The others score if they flag the case at all.
"""

import argparse
import json
import random
import re
import string
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kcpgit.memory.redact import find_secrets, redact

DATA = Path(__file__).parent / "data" / "secrets"
ALPHABETS = {
    "key": string.ascii_letters + string.digits,
    "b64": string.ascii_letters + string.digits + "+/",
    "hex": "0123456789abcdef",
    "upper": string.ascii_uppercase + "234567",
    "lower": string.ascii_lowercase + string.digits,
    "digits": string.digits,
}
NEAR_MISSES = (
    *("eyJ", "://a:", "token=", "<private>", "curl ", "sk-", "bearer a", "docker login ", "cookie: a=b; ", "key "),
    *("password for a ", "echo 'password-stdin", "|password|", "password\n ", "a,pw\n", "kind: Secret\n", "@tcp("),
)


class Case(NamedTuple):
    text: str
    secret: str = ""

    def is_handled(self) -> bool:
        masked = redact(self.text).text
        if not self.secret:
            return masked == self.text
        context = self.text.replace(self.secret, "")
        fragments = [self.secret[start : start + 6] for start in range(max(1, len(self.secret) - 5))]
        return not any(fragment in masked and fragment not in context for fragment in fragments)


def made_up_cases(name: str, seed: int = 0) -> list[Case]:
    cases = []
    for line in (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("# "):
            fill = partial(_random_text, random.Random(f"{seed} {line}"))
            text = re.sub(r"‹(\w*) ?(\d*)›", fill, line).replace("⏎", "\n")
            secret = text.partition("⟦")[2].partition("⟧")[0]
            cases.append(Case(text.replace("⟦", "").replace("⟧", ""), secret))
    return cases


def _random_text(generator: random.Random, wanted: re.Match[str]) -> str:
    kind, length = wanted.groups()
    if not kind:
        return ""
    if kind == "uuid":
        return str(uuid.UUID(int=generator.getrandbits(128), version=4))
    return "".join(generator.choices(ALPHABETS[kind], k=int(length)))


def cases_in(path: Path) -> list[Case]:
    cases = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if "harmless" in row:
            cases.append(Case(row["harmless"]))
        else:
            secret = "".join(row["secret"])
            cases.append(Case(row["before"] + secret + row["after"], secret))
    return cases


def notes_in(folder: Path) -> list[str]:
    if (corpus := folder / "corpus.jsonl").exists():
        return [json.loads(line)["text"] for line in corpus.read_text(encoding="utf-8").splitlines()]
    paths = sorted([*folder.rglob("*.md"), *folder.rglob("*.mdc")])
    return [path.read_text(encoding="utf-8", errors="replace") for path in paths]


def gitleaks(program: str, folder: Path) -> list[str]:
    command = [program, "dir", ".", "--report-format=json", "--report-path=-", "--exit-code=0"]
    report = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    return [finding["File"] for finding in json.loads(report)]


def detect_secrets(program: str, folder: Path) -> list[str]:
    command = [program, "scan", "--all-files", "--no-verify"]  # Verifying would send each finding to its vendor.
    report = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    return list(json.loads(report)["results"])


def flagged_by(scanner: Callable[[Path], list[str]], texts: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.md").write_text(text + "\n", encoding="utf-8")
        return len(set(scanner(Path(folder))))


def seconds_to_redact(text: str) -> float:
    start = time.process_time()
    redact(text)
    return time.process_time() - start


def report_growth() -> None:
    """Texts built to be slow. In linear time, four times the text takes four times as long."""
    for piece in NEAR_MISSES:
        redact(piece * 20)
        short, long = (seconds_to_redact(piece * (length // len(piece))) for length in (25_000, 100_000))
        print(f"{piece!r:<24} 100 kB in {long:.2f} s, {long / short:.1f} times as long as 25 kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path, action="append", default=[])
    parser.add_argument("--notes", type=Path, action="append", default=[])
    parser.add_argument("--gitleaks")
    parser.add_argument("--detect-secrets")
    parser.add_argument("--list", action="store_true", help="print each mistake, and each finding in the notes")
    parser.add_argument("--growth", action="store_true", help="time texts that are built to be slow")
    options = parser.parse_args()
    if options.growth:
        report_growth()
    peers = {}
    if options.gitleaks:
        peers["gitleaks"] = partial(gitleaks, options.gitleaks)
    if options.detect_secrets:
        peers["detect-secrets"] = partial(detect_secrets, options.detect_secrets)

    sets = {"made-up cases": made_up_cases("secret") + made_up_cases("missed") + made_up_cases("harmless")}
    sets |= {path.name: cases_in(path) for path in options.cases}
    for name, cases in sets.items():
        secrets = [case for case in cases if case.secret]
        harmless = [case for case in cases if not case.secret]
        print(f"{name}: of {len(secrets)} secrets and {len(harmless)} harmless texts")
        found, spared = sum(map(Case.is_handled, secrets)), sum(map(Case.is_handled, harmless))
        print(f"  {'kcpgit':<15} {found:>4} found {spared:>4} spared")
        for peer, scanner in peers.items():
            found = flagged_by(scanner, [case.text for case in secrets])
            spared = len(harmless) - flagged_by(scanner, [case.text for case in harmless])
            print(f"  {peer:<15} {found:>4} found {spared:>4} spared")
        for case in cases:
            if options.list and not case.is_handled():
                print(f"    {'missed' if case.secret else 'masked'}: {case.text!r}")

    for folder in options.notes:
        notes = notes_in(folder)
        start = time.process_time()
        findings = [find_secrets(note) for note in notes]
        speed = sum(map(len, notes)) / 1e6 / (time.process_time() - start)
        print(f"{folder.name}: of {len(notes)} real notes")
        print(f"  {'kcpgit':<15} {sum(map(bool, findings)):>4} flagged, at {speed:.1f} MB a second")
        for peer, scanner in peers.items():
            print(f"  {peer:<15} {flagged_by(scanner, notes):>4} flagged")
        for note, found_in_note in zip(notes, findings, strict=True):
            for finding in found_in_note if options.list else ():
                line = note.split("\n")[finding.line - 1]
                start = max(0, line.find(finding.text) - 90)
                print(f"    {finding.text[:60]!r} in {line[start : start + 160]!r}")


if __name__ == "__main__":
    main()

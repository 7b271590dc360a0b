"""Check each flag that a bundled hint names against the real tool's help.

    python scripts/check_hints.py [--write] [NAME...]

Tools are looked for on PATH, and those that are missing are skipped. Only their help and version are asked for, in a
scratch folder and a scratch HOME. --write records the hints that passed, with each tool's version, in
manifests/checked.yaml, which `kcpgit manifests` shows. A pass says that the flag exists, not that the advice is right.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import yaml

from kcpgit.manifests.hints import flags_in
from kcpgit.manifests.manifest import Manifest
from kcpgit.manifests.parse import read

MANIFESTS = Path(__file__).resolve().parent.parent / "manifests"
HEADING = (
    "# Written by scripts/check_hints.py: hints whose every flag is in the tool's help, and the version checked.\n"
)

# How to get help where `PROGRAM SUBCOMMAND --help` is not it. The longest key that starts the command wins, and {} is
# the rest of the command.
HELP = {
    "ant": ["ant -help"],
    "apt-cache": ["man apt-cache"],
    "apt-get": ["man apt-get"],
    "aws": ["aws {} help"],
    "cargo nextest": ["cargo nextest run --help"],
    "cmake": ["cmake --help", "cmake --build"],
    "cProfile": ["python3 -m cProfile --help"],
    "curl": ["curl --help all"],
    "deno": ["deno {} --help=full", "deno {} --help"],
    "dig": ["dig -h"],
    "django-admin": ["django-admin {} --help --settings=django.conf.global_settings"],
    "docker compose": ["docker-compose {} --help"],
    "dotnet msbuild": ["dotnet msbuild -help"],
    "g++": ["g++ -v --help"],
    "gcc": ["gcc -v --help"],
    "git": ["git {} -h", "man git-{}"],
    "go build": ["go help build"],
    "go install": ["go help install", "go help build"],
    "go run": ["go help run", "go help build"],
    "go test": ["go help testflag", "go help build"],
    "go tool": ["go tool {} -help"],
    "go vet": ["go help vet", "go help build"],
    "go": ["go help {}"],
    "gradle": ["gradle --help", "gradle --offline --no-daemon help --task {}"],
    "jcmd": ["jcmd -h"],
    "keytool": ["keytool -help", "keytool -list -help"],
    "lsof": ["lsof -h"],
    "minikube": ["minikube {} --help", "minikube options"],
    "mvn": ["mvn --help"],
    "nc": ["nc -h"],
    "openssl": ["openssl {} -help"],
    "ps": ["ps --help all"],
    "scp": ["man scp"],
    "ssh": ["man ssh"],
    "ssh-keygen": ["man ssh-keygen"],
    "tcpdump": ["man tcpdump"],
    "tox": ["tox run --help"],
    "unittest": ["python3 -m unittest --help"],
    "venv": ["python3 -m venv --help"],
}
# How to get the version where `PROGRAM --version` is not it.
VERSION = {
    **dict.fromkeys(("go", "gofmt"), "go version"),
    **dict.fromkeys(("jcmd", "jstack", "keytool", "javap"), "java --version"),
    **dict.fromkeys(("ssh", "scp", "ssh-keygen"), "ssh -V"),
    **dict.fromkeys(("cProfile", "unittest", "venv"), "python3 --version"),
    **{program: f"{program} version" for program in ("helm", "kustomize", "minikube", "openssl", "pulumi")},
    **{program: f"{program} -v" for program in ("dig", "lsof", "unzip")},
    **{program: f"{program} -V" for program in ("ip", "ping")},
    "ant": "ant -version",
    "docker compose": "docker-compose version",
    "cargo nextest": "cargo-nextest --version",
    "dotnet ef": "dotnet-ef --version",
    "kubectl": "kubectl version --client",
    "nc": "nc -h",
}
# These give their help and version only inside a project of their own, so they are never run.
NEED_A_PROJECT = ("artisan", "ng", "nx", "rails", "sbt", "webpack")
QUIET = {
    "NO_COLOR": "1",
    "PAGER": "cat",
    "COLUMNS": "200",
    "CHECKPOINT_DISABLE": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
QUIET |= {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DO_NOT_TRACK": "1",
    "NEXT_TELEMETRY_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
}


def bundled_hints() -> list[Manifest]:
    return [hint for path in sorted(MANIFESTS.glob("hints/*.yaml")) for hint in read(str(path), "bundled")[0]]


def is_documented(flag: str, help_text: str) -> bool:
    """Whether the help names the flag: as it is, as a negation, as `-D` with its value, or as one of `-fsS`."""
    help_text = re.sub(r"(--?)\[no-?\]-?([\w-]+)", r"\1\2 --no-\2", help_text)
    help_text = re.sub(r"(-\w+)\[([a-z]+)\]", r"\1 \1\2", help_text)  # -br[ief]
    if re.search(rf"(?<![\w-]){re.escape(flag)}(?![\w-])", help_text):
        return True
    if flag.startswith("-D") and flag != "-D":
        return is_documented("-D", help_text)
    return bool(re.fullmatch(r"-[A-Za-z]{2,3}", flag)) and all(is_documented(f"-{c}", help_text) for c in flag[1:])


def look_up(table: dict, words: tuple[str, ...]) -> tuple[object, str]:
    """The entry with the longest key that starts the command, and the rest of the command."""
    length = next((n for n in range(len(words), 0, -1) if " ".join(words[:n]) in table), 1)
    return table.get(" ".join(words[:length])), " ".join(words[length:])


@cache
def output_of(command: str, folder: str) -> str:
    """What a command prints, without colours or a manual's overstrikes; "" if it is not installed."""
    if not shutil.which(command.split()[0]):
        return ""
    toolchains = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
    environment = os.environ | QUIET | toolchains | {"HOME": folder}
    done = subprocess.run(
        command.split(), cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )
    text = (done.stdout + done.stderr).decode("utf-8", "replace")
    return re.sub(r"\x1b\[[\d;]*m|.\x08", "", text).replace("\u2010", "-")


def version_of(words: tuple[str, ...], folder: str) -> str:
    command = look_up(VERSION, words)[0] or f"{words[0]} --version"
    text = output_of(str(command), folder)
    if re.search(r"version \(?dev", text):
        return "a development build"
    found = re.search(r"\d+(?:\.\d+)+|\b\d{3,}\b", text)
    return found[0] if found else ""


def missing_flags(hint: Manifest, folder: str) -> list[str]:
    commands, rest = look_up(HELP, hint.phrases[0])
    missing = flags_in(hint.hint)
    for command in commands or [f"{hint.phrases[0][0]} {{}} --help"]:
        text = output_of(command.format(rest), folder) if missing else ""
        missing = [flag for flag in missing if not is_documented(flag, text)]
    return missing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="check only hints whose name starts with this")
    parser.add_argument("--write", action="store_true", help="update manifests/checked.yaml")
    arguments = parser.parse_args()
    hints, record = bundled_hints(), MANIFESTS / "checked.yaml"
    chosen = [hint for hint in hints if hint.name.startswith(tuple(arguments.names) or "")]
    passed, failed = {}, []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.gradle").touch()  # Gradle describes a task only inside a project that has it.
        Path(folder, "build.gradle").write_text("plugins { id 'java' }\n", encoding="utf-8")
        for hint in chosen:
            if hint.programs[0] in NEED_A_PROJECT or not (version := version_of(hint.phrases[0], folder)):
                continue
            if missing := missing_flags(hint, folder):
                failed.append(hint.name)
                print(f"{hint.name}: the help of {version} lacks {' '.join(missing)}", flush=True)
            else:
                passed[hint.name] = version
    print(f"{len(passed)} passed, {len(failed)} failed, {len(chosen) - len(passed) - len(failed)} skipped")
    if arguments.write:
        known = (yaml.safe_load(record.read_text(encoding="utf-8")) if record.exists() else {}) | passed
        kept = {hint.name: known[hint.name] for hint in hints if hint.name in known and hint.name not in failed}
        record.write_text(HEADING + yaml.safe_dump(kept), encoding="utf-8")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

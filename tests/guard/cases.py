from pathlib import Path


def listed(name):
    """Each command of a list, with the heading that it stands under."""
    cases = []
    heading = ""
    for line in (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()[2:]:
        if line.startswith("[") and line.endswith("]") and line[1].islower():
            heading = line.strip("[]")
        elif line:
            cases.append((heading, line.replace("⏎", "\n")))
    return cases

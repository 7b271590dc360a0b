"""Rule files: Cursor's, and the like of Claude Code and Copilot. The files that a rule applies to become `paths`."""

import posixpath
import re

from kcpgit.importers.notes import MarkdownNote
from kcpgit.memory import frontmatter, parse, rule_files
from kcpgit.memory.citations import without_braces

KIND = "rules"

# What `kcpgit install` writes among a host's rules.
_INSTALLED = ("kcpgit.md", "kcpgit.mdc", "kcpgit.instructions.md")
_GLOB_KEYS = ("globs", "applyTo", "paths")


def is_rule(note: MarkdownNote) -> bool:
    file = note.origin.file
    has_rule_name = file.name.lower().endswith((".mdc", ".instructions.md", ".cursorrules"))
    return has_rule_name or bool(re.search(r"/\.(?:claude|cursor)/rules/(?!README\.md$)", file.as_posix()))


def is_generated(note: MarkdownNote) -> bool:
    return rule_files.is_generated(note.body) or (is_rule(note) and note.origin.file.name in _INSTALLED)


def adapt(note: MarkdownNote) -> None:
    keys = note.keys
    globs = [glob for key in _GLOB_KEYS for glob in _globs(keys.pop(key, None))]
    # Rules in a package's own .cursor folder are about that package.
    package, is_nested, _ = note.origin.name.partition("/.cursor/rules/")
    if is_nested:
        globs = [_within(package, glob) for glob in globs]
    keys["paths"] = globs
    keys["pinned"] = frontmatter.as_bool(keys.pop("alwaysApply", keys.get("pinned")))
    if not keys.get("category") and not keys.get("type"):
        keys["category"] = "convention"


def _globs(value: object) -> list[str]:
    """Cursor writes them between commas, unquoted, and people as any kind of list."""
    entries = value if isinstance(value, list) else [value]
    globs = [glob for entry in entries for glob in parse.as_list("paths", entry)]
    return [spelled for glob in globs for spelled in without_braces(glob)]


def _within(folder: str, glob: str) -> str:
    if glob.startswith(f"{folder}/"):
        return glob
    return posixpath.join(folder, glob.lstrip("/") if "/" in glob else f"**/{glob}")

"""Numbers: stats and analyze."""

from typing import Any

import click

from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell
from kcpgit.cli.history import filter_options, scanned
from kcpgit.cli.scan import all_option
from kcpgit.history import manifest_stats, stats

_RATES = {"retry_rate": "retries", "error_rate": "errors", "help_rate": "--help", "raw_output_rate": "raw output"}


@click.command()
@filter_options
@all_option
@json_option
@store_options
def stats_command(everywhere: bool, as_json: bool, **filters: Any) -> None:
    """Count memories, sessions, tool calls, and what kcpgit cut from outputs and gave to agents.

    \b
    Example:
      kcpgit stats --since 1mo
    """
    store = open_store()
    of_memories = {name: filters[name] for name in ("agent", "since", "before")}
    memories = store.recent(None, **of_memories) if store.has_memory else []
    found = stats.collect(scanned(everywhere), memories, everywhere=True, **filters)
    if as_json:
        show_json(found)
        return
    commands = {name: found[f"{name}_commands"] for name in ("failed", "blocked", "filtered")}
    rows = {
        "Memories": f"{found['memories']['total']:,}",
        "  by category": _listed(found["memories"]["by_category"]),
        "  by agent": _listed(found["memories"]["by_agent"]),
        "Sessions": f"{found['sessions']:,}",
        "  by host": _listed(found["by_host"]),
        "Subagents": f"{found['subagents']:,}",
        "Turns": f"{found['turns']:,}",
        "Tool calls": f"{found['tool_calls']:,}",
        "  top tools": _listed(found["top_tools"]),
        "Logged commands": f"{found['commands']:,} ({_listed(commands)})",
        "Filter removed": f"{counted(found['chars_removed'], 'character')}, {counted(found['lines_removed'], 'line')}",
        "kcpgit injected": counted(found["chars_injected"], "character"),
        "Memories given": f"{found['given']['total']:,}",
        "  why": _listed(found["given"]["by_reason"]),
        "  to whom": _listed(found["given"]["by_agent"]),
        "  most often": _listed(found["given"]["top_memories"]),
    }
    show("\n".join(f"{name:<17}{value}" for name, value in rows.items() if value))


@click.command()
@click.option("--by-version", is_flag=True, help="One row for each version of a manifest.")
@filter_options
@all_option
@json_option
@store_options
def analyze_command(by_version: bool, everywhere: bool, as_json: bool, **filters: Any) -> None:
    """Show how often each manifest's calls failed, or were followed by a retry, --help or a look at the raw output.

    \b
    Example:
      kcpgit analyze --by-version
    """
    found = manifest_stats.analyze(scanned(everywhere), by_version, everywhere=True, **filters)
    if as_json:
        show_json(found)
    elif not found["calls"]:
        tell("No commands have been logged; agents log them once `kcpgit install` has been run.")
    else:
        if found["manifests"]:
            show(_table(found["manifests"]) + "\n")
        show(f"A manifest covered {found['covered']:,} of {counted(found['calls'], 'call')} ({found['coverage']:.0%}).")
        if found["uncovered"]:
            show(f"Most called without one: {_listed(found['uncovered'])}.")


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _table(manifests: list[dict[str, Any]]) -> str:
    names = [" ".join(filter(None, [row["manifest"], row.get("version")])) for row in manifests]
    width = max(map(len, ["manifest", *names]))
    lines = [f"{'manifest':<{width}}{'calls':>8}" + "".join(f"{heading:>12}" for heading in _RATES.values())]
    for name, row in zip(names, manifests, strict=True):
        lines.append(f"{name:<{width}}{row['calls']:>8,}" + "".join(f"{row[rate]:>12.0%}" for rate in _RATES))
    return "\n".join(lines)

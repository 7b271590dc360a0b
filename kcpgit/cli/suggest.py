"""`kcpgit suggest`: what the history offers that is not yet a memory."""

import click

from kcpgit.cli.common import counted, json_option, limit_option, open_store, show, show_json, store_options, tell
from kcpgit.cli.why import indented
from kcpgit.history.commits.database import SHORT_ID
from kcpgit.history.suggestions.suggestion import Suggestion
from kcpgit.history.wording import one_line

_SHOWN_EVIDENCE = 4


@click.command()
@limit_option()
@click.option("--dismiss", "to_dismiss", metavar="ID", multiple=True, help="Stop listing this one; repeat for more.")
@click.option("--undismiss", "to_list", metavar="ID", multiple=True, help="List this one again.")
@click.option("--dismissed", is_flag=True, help="List the dismissed ones.")
@json_option
@store_options
def suggest_command(
    limit: int, to_dismiss: tuple[str, ...], to_list: tuple[str, ...], dismissed: bool, as_json: bool
) -> None:
    """List what looks worth remembering and is not yet kept, with its evidence.

    That is reverts and dead ends with reasons, fixes that took several tries, errors that recur, and corrections that
    you have made more than once. `kcpgit promote ID` saves one.

    \b
    Example:
      kcpgit suggest --dismiss s-3f9a21c4
    """
    store = open_store(max_age=float("inf"))
    if to_dismiss or to_list:
        changes = {"dismissed": [store.dismiss(id).id for id in to_dismiss]}
        changes["undismissed"] = [store.dismiss(id, undo=True).id for id in to_list]
        if as_json:
            show_json(changes)
            return
        for id in changes["dismissed"]:
            show(f"Dismissed {id}; `kcpgit suggest --undismiss {id}` brings it back.")
        for id in changes["undismissed"]:
            show(f"{id} is listed again.")
        return

    found = store.suggestions(None, dismissed=dismissed)
    if as_json:
        show_json([suggestion.to_json() for suggestion in found[:limit]])
    elif not found:
        tell("Nothing is dismissed." if dismissed else "There is nothing to suggest.")
    else:
        show("\n\n".join(map(_entry, found[:limit])))
        if len(found) > limit:
            tell(f"\n{counted(len(found) - limit, 'more suggestion')}; --limit shows more.")
        if not dismissed:
            tell("\nCheck each against the code. `kcpgit promote ID` saves one, and `--dismiss ID` drops it.")


def _entry(suggestion: Suggestion) -> str:
    lines = [f"{suggestion.id}  {suggestion.kind.replace('_', ' ')}  {suggestion.title}"]
    if suggestion.summary != suggestion.title:
        lines.append(indented(suggestion.summary))
    for item in suggestion.evidence[-_SHOWN_EVIDENCE:]:
        id = item.id[:SHORT_ID] if item.source == "commit" else item.id
        lines.append(f"    {item.source} {id}  {item.ts[:10]}  {one_line(item.text, 70)}")
    if suggestion.paths:
        lines.append(f"    paths: {', '.join(suggestion.paths)}")
    return "\n".join(lines)

import shlex

import click
import pytest

from kcpgit.cli import kcpgit
from scripts.command_reference import PAGE, commands, reference

each_command = pytest.mark.parametrize("context", list(commands()), ids=lambda context: context.command_path)


def examples(context):
    """The words after `kcpgit` in each example, up to a pipe or a redirection."""
    found = []
    for line in context.command.help.partition("Example")[2].splitlines()[1:]:
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = list(lexer) if "kcpgit " in line else []
        if "kcpgit" in words:
            words = words[len(words) - words[::-1].index("kcpgit") :]
            found.append(words[: next((at for at, word in enumerate(words) if word in ("|", "<", ">", "&&")), None)])
    return found


def parse(command, words, parent=None):
    """Raises click's usage error for an unknown option or a missing argument. Nothing is run."""
    context = click.Context(command, parent, **command.context_settings)
    if isinstance(command, click.Group) and (words or not command.invoke_without_command):
        at = next(at for at, word in enumerate(words) if word in command.list_commands(context))
        return parse(command.get_command(context, words[at]), words[at + 1 :], context)
    return command.parse_args(context, words)


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run `python -m scripts.command_reference`"


@each_command
def test_each_help_has_an_example_that_the_command_accepts(context):
    own = context.command_path.split()[1:]
    assert any(set(own) <= set(words) for words in examples(context))
    for words in examples(context):
        parse(kcpgit, words)

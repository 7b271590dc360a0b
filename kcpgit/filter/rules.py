"""What the manifests say about the output of one command line."""

from kcpgit.manifests.catalogue import Catalogue, Match
from kcpgit.manifests.manifest import Manifest
from kcpgit.manifests.patterns import Search, any_of
from kcpgit.shell.commands import Command

_ASKS_FOR_TEXT = ("--help", "--version", "--json", "--dry-run")
_ASKS_FOR_PRINTS = {"-s", "-rA", "-rP", "--capture=no", "--nocapture", "--no-capture", "--show-output"}
_SILENT = {"cd", "pushd", "popd", "export", "unset", "set", "source", ".", "true", ":", "mkdir", "rm", "cp", "sleep"}


class Rules:
    """`own` is a team's or a user's manifest; `bundled` are those for the tools that are known to be printing."""

    def __init__(self, commands: list[Command], catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        printing = [command for command in commands if not (command.piped or command.redirected)]
        matches = catalogue.matches([command for command in printing if command.program not in _SILENT])
        filters = [match.filtering for match in matches if match.filtering]
        piped = any(command.fed for command in printing) and any(command.piped for command in commands)
        self.untouched = piped or bool(commands and not printing)
        """The output was shaped by a pipe, or went elsewhere."""
        self.whole = self.untouched or any(map(_asks_for_text, matches))
        self.own = next((manifest for manifest in reversed(filters) if not manifest.is_bundled), None)
        self.keeps_only = bool(self.own and self.own.mode == "keep_matching" and len(matches) == 1)
        self.bundled = [manifest for manifest in filters if manifest.is_bundled]
        self.advising = [next((one for one in match.manifests if one.on_failure), None) for match in matches]
        self.arguments = {word for match in matches for word in match.command.argv[1:]}
        known = [match for match in matches or catalogue.matches(commands) if match.manifests]
        self.match = next((match for match in reversed(known) if match.filtering), known[-1] if known else None)

    @property
    def knows_the_tool(self) -> bool:
        return any(manifest.mode == "drop_matching" for manifest in self.bundled)

    @property
    def wants_prints(self) -> bool:
        """A test runner was told to show what the tests print."""
        return self.knows_the_tool and not self.arguments.isdisjoint(_ASKS_FOR_PRINTS)

    def recognise(self, text: str) -> None:
        """Add the tools that give themselves away in the output, as under `npm test`, `make check` or a script."""
        for manifest in self.catalogue.manifests:
            if manifest.recognise and manifest not in self.bundled and any(sign in text for sign in manifest.recognise):
                if not manifest.is_bundled:
                    self.own = self.own or manifest
                elif not self.own or self.own.mode == "general":
                    self.bundled.append(manifest)

    def drop_own(self) -> None:
        """Go on without the manifest whose pattern ran away."""
        if self.own:
            self.catalogue.disable(self.own)
        self.own, self.keeps_only = None, False

    def noise(self) -> Search:
        return any_of(tuple(one for manifest in self.bundled for one in manifest.patterns))

    def is_foreign_frame(self, text: str) -> bool:
        return any(any_of(manifest.frames)(text) for manifest in self._applied() if manifest.frames)

    def headings(self) -> Search:
        return any_of(tuple(one for manifest in self._applied() for one in manifest.headings))

    def blocks(self) -> list[tuple[Search, Search]]:
        return [(any_of((start,)), any_of((more,))) for manifest in self._applied() for start, more in manifest.blocks]

    def wanted(self) -> Search:
        matching = self.own.patterns if self.own and self.own.mode == "keep_matching" else ()
        return any_of((*matching, *(one for manifest in self._applied() for one in manifest.keep)))

    def own_noise(self) -> Search:
        return any_of(self.own.patterns if self.own and self.own.mode != "keep_matching" else ())

    def advice(self, *, cut: bool) -> list[str]:
        """What to add on failure. A short output needs no bundled advice."""
        found = [one.on_failure for one in self.advising if one and (cut or not one.is_bundled)]
        return [] if self.untouched else list(dict.fromkeys(found))

    def _applied(self) -> list[Manifest]:
        return [*self.bundled, self.own] if self.own else self.bundled


def _asks_for_text(match: Match) -> bool:
    """Whether the command prints contents, or has a flag that asks for a listing."""
    manifest = match.filtering
    if manifest and manifest.mode == "none":
        return True
    general = _ASKS_FOR_TEXT if manifest is None or manifest.is_bundled else ()
    flags = general + (manifest.whole_with if manifest else ())
    return any(word in flags or word.partition("=")[0] in flags for word in match.command.argv[1:])

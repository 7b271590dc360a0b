"""OpenCode's agents."""

from kcpgit.hosts.agents import Agents, Definition, with_frontmatter
from kcpgit.hosts.event import field
from kcpgit.hosts.installer import setting
from kcpgit.hosts.opencode import HOST
from kcpgit.hosts.opencode.installer import config_files
from kcpgit.memory.frontmatter import as_bool
from kcpgit.places import Checkout


class OpenCodeAgents(Agents):
    folders = ("agents", "agent")
    built_in = ("build", "plan", "general", "explore", "scout", "compaction", "title", "summary")

    def names_defined_elsewhere(self, checkout: Checkout) -> set[str]:
        names = super().names_defined_elsewhere(checkout)
        for config in [*config_files(checkout), *config_files(None)]:
            for key in ("agent", "agents"):
                names.update(setting(config, key) or ())
        return names

    def render(self, name: str, description: str, prompt: str) -> str:
        # Any key that OpenCode does not know would be sent on to the model's provider.
        return with_frontmatter(prompt, description=description, mode="all")

    def can_write(self, definition: Definition) -> bool:
        fields = definition.fields
        switches = [as_bool(field(fields, "tools", tool)) for tool in ("*", "write", "edit")]
        if not definition.prompt or False in switches:
            return False
        # OpenCode 1 has a table, whose values may be tables of patterns. OpenCode 2 has a list of rules.
        editing = field(fields, "permission", "edit") or field(fields, "permission", "*") or fields.get("permission")
        is_denied = "deny" in (editing, field(editing, "*"))
        rules = fields.get("permissions")
        for rule in rules if isinstance(rules, list) else ():
            if field(rule, "action") in ("edit", "*") and field(rule, "resource") == "*":
                is_denied = field(rule, "effect") == "deny"
        return not is_denied


AGENTS = OpenCodeAgents(HOST)

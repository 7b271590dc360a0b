"""The OpenCode plugin through what a headless client cannot do: several sessions, and compaction, in one process."""

import json
import shutil

import pytest

from tests import tools
from tests.world import write

pytestmark = pytest.mark.hosts

SCRIPT = """
import { writeFileSync } from "node:fs"
import plugin from "./plugin.mjs"
const hooks = await plugin.server({ directory: process.cwd() })
const emit = (type, properties) => hooks.event({ event: { type, properties } })
const prompt = () => ({ message: { id: "m", agent: "build" }, parts: [{ id: "p", type: "text", text: "go" }] })
const ask = (sessionID) => hooks["chat.message"]({ sessionID }, prompt())
const system = async (sessionID) => {
  const output = { system: ["Base"] }
  await hooks["experimental.chat.system.transform"]({ sessionID }, output)
  return output.system
}
const shell = (sessionID, command) =>
  hooks["tool.execute.after"]({ tool: "bash", sessionID, args: { command } }, { output: "", metadata: { exit: 0 } })

await ask("one")
const first = await system("one")
writeFileSync("importer.py", "def run(): ...")
await shell("one", "echo 'def run(): ...' > importer.py")
await emit("message.updated", { info: { id: "a", role: "assistant", sessionID: "one" } })
const part = { type: "text", text: "Added an importer for the price lists.", sessionID: "one", messageID: "a" }
await emit("message.part.updated", { part })
await emit("session.idle", { sessionID: "one" })
await ask("two")
const [second, unchanged] = [await system("two"), await system("one")]
await emit("session.compacted", { sessionID: "one" })
console.log(JSON.stringify({ first, second, unchanged, compacted: await system("one") }))
"""


def test_a_new_session_ends_the_idle_one_and_the_system_prompt_changes_only_on_compaction(world, store):
    store.add("Deploys happen on Tuesdays.")
    world.kcp(store.root, "install", "opencode")
    shutil.copy(world.home / ".config/opencode/plugins/kcpgit.js", world.root / "plugin.mjs")
    script = write(world.root / "drive.mjs", SCRIPT)
    seen = json.loads(world.run(store.root, tools.require("node"), script).stdout)

    assert len(seen["first"]) == 1 and "Tuesdays" in seen["first"][0]
    assert "Added an importer for the price lists." in seen["second"][0]
    assert seen["unchanged"] == seen["first"] != seen["compacted"]

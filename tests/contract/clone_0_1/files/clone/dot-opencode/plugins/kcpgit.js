// Written by `kcpgit install`, which replaces any edit.
// Passes OpenCode's events to kcpgit and applies its replies. Only a guard's decision ever throws.
// OpenCode calls every export as a plugin, so this file has just one.
import { spawnSync } from "node:child_process"

const COMMAND = ["{python}", "-ESP", "{package}/hooks/launch.py", "opencode", "--scope", "project"]
const GUARDED = new Set(["bash", "write", "edit", "apply_patch"])

export const Kcpgit = async ({ directory }) => {
  // A project's copy of this file and the user's both load. The last one serves.
  const self = Symbol()
  const serving = (globalThis.kcpgitPlugins ??= new Map()).set(directory, self)
  const sessions = new Map()

  const session = (id) => sessions.get(id) ?? sessions.set(id, { replies: new Set() }).get(id)
  const mainOf = (id) => (session(id).parent ? mainOf(session(id).parent) : id)

  // Synchronous, because `opencode run` exits without waiting for an event handler's promise.
  const send = (hook, id, details = {}) => {
    try {
      const { agent, parent } = session(id)
      const origin = { cwd: directory, session_id: mainOf(id), agent_type: agent, agent_id: parent && id }
      const input = JSON.stringify({ hook, ...origin, ...details })
      const options = { input, cwd: directory, encoding: "utf8", timeout: 30_000, maxBuffer: 2 ** 26 }
      const done = spawnSync(COMMAND[0], [...COMMAND.slice(1), "--pid", String(process.pid)], options)
      return JSON.parse(done.stdout) ?? {}
    } catch {
      return {}
    }
  }

  // The system prompt is built for every request. The same text each time keeps the provider's cache valid.
  const open = (id, source, text) => {
    session(id).context = send("session.start", id, { source, text }).context ?? ""
  }

  // OpenCode has no event for the end of a session: one is over when it is idle and another opens, or at the exit.
  const close = (isOver) => {
    for (const [id, known] of sessions) {
      if (!known.parent && known.open && isOver(known)) {
        send("dispose", id)
        known.open = false
      }
    }
  }

  const events = {
    "session.created": ({ info }) => {
      session(info.id).parent = info.parentID
    },
    "message.updated": ({ info }) => {
      if (info.role === "assistant") session(info.sessionID).replies.add(info.id)
    },
    "message.part.updated": ({ part }) => {
      const known = session(part.sessionID)
      if (part.type === "text" && part.text && known.replies.has(part.messageID)) known.said = part.text
    },
    "session.compacted": ({ sessionID }, event) => {
      send("event", sessionID, { input: { event }, text: session(sessionID).said })
      open(sessionID, "compact")
    },
    "session.error": ({ sessionID }, event) => send("event", sessionID, { input: { event } }),
    "session.idle": ({ sessionID }, event) => {
      const known = session(sessionID)
      if (known.busy) send("event", sessionID, { input: { event }, text: known.said })
      Object.assign(known, { busy: false, said: "", replies: new Set() })
    },
  }

  const hooks = {
    event: ({ event }) => events[event.type]?.(event.properties, event),

    "chat.message": (input, output) => {
      const id = input.sessionID
      const known = session(id)
      const isNewAgent = known.context === undefined || known.agent !== output.message.agent
      Object.assign(known, { agent: output.message.agent, busy: true, open: true })
      if (isNewAgent && !known.parent) close((other) => !other.busy)
      if (isNewAgent) open(id, "startup", output.parts[0]?.text)
      const parts = output.parts.filter((part) => part.type === "text")
      const { context: text } = send("chat.message", id, { input, output: { parts } })
      // Parts are ordered by id, so this one follows the last.
      const place = { id: `${output.parts.at(-1).id}k`, sessionID: id, messageID: output.message.id }
      if (text) output.parts.push({ ...place, type: "text", text, synthetic: true })
    },

    "experimental.chat.system.transform": ({ sessionID }, { system }) => {
      const context = sessions.get(sessionID)?.context
      // Some providers take only one system message.
      if (context) system.push([system.pop(), context].filter(Boolean).join("\n\n"))
    },

    "tool.execute.before": (input, output) =>
      GUARDED.has(input.tool) && send("tool.execute.before", input.sessionID, { input, output }),

    "tool.execute.after": (input, output) => {
      const { exit, outputPath } = output.metadata ?? {}
      const result = { output: output.output, metadata: { exit, outputPath } }
      const reply = send("tool.execute.after", input.sessionID, { input, output: result })
      if (reply.output) output.output = reply.output
      if (reply.context) output.output += `\n\n${reply.context}`
    },

    dispose: () => close(() => true),
  }

  const failOpen = (hook) => async (input, output) => {
    let reply
    try {
      if (serving.get(directory) === self) reply = hook(input, output)
    } catch {
      // A throw here would end the user's run.
    }
    if (reply?.deny) throw new Error(reply.deny)
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, failOpen(hook)]))
}

// Written by `kcpgit install`, which replaces any edit.
// Passes OpenCode's events to kcpgit and applies its replies. OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
// Only a guard's decision ever throws: any other error would end the user's run.
import { spawn } from "node:child_process"

const COMMAND = ["kcpgit", "hook"]
const GUARDED = new Set(["bash", "shell", "write", "edit", "apply_patch", "patch"])
const TIMEOUT_MS = 30_000
const IDLE_MS = 120_000

/** Runs the hook, and resolves to its reply. Whatever goes wrong, that is an empty reply. */
function callHook(payload, directory) {
  return new Promise((resolve) => {
    const [program, ...words] = [...COMMAND, "--pid", String(process.pid)]
    // `opencode run` signals its whole process group as it exits, which would cut short the hook of the last turn.
    const detached = process.platform !== "win32"
    const stdio = ["pipe", "pipe", "ignore"]
    const hook = spawn(program, words, { cwd: directory, timeout: TIMEOUT_MS, windowsHide: true, detached, stdio })
    const chunks = []
    hook.stdout.on("data", (chunk) => chunks.push(chunk))
    hook.on("close", () => resolve(Buffer.concat(chunks).toString()))
    hook.on("error", () => resolve(""))
    hook.stdin.on("error", () => {})
    hook.stdin.end(JSON.stringify(payload))
  })
    .then((stdout) => JSON.parse(stdout) ?? {})
    .catch(() => ({}))
}

/** The sessions in one folder, in terms that both versions share. */
class Sessions {
  known = new Map()
  queue = Promise.resolve()

  constructor(directory) {
    this.directory = directory
  }

  get(id) {
    if (!this.known.has(id)) this.known.set(id, { replies: new Set(), prompts: [], notes: new Map() })
    return this.known.get(id)
  }

  mainOf(id) {
    const { parent } = this.get(id)
    return parent ? this.mainOf(parent) : id
  }

  // One call at a time, so that kcpgit hears of things in the order in which they happened.
  send(hook, id, details = {}) {
    const { agent, parent } = this.get(id)
    const origin = { cwd: this.directory, session_id: this.mainOf(id), agent_type: agent, agent_id: parent && id }
    this.queue = this.queue.then(() => callHook({ hook, ...origin, ...details }, this.directory))
    return this.queue
  }

  // The system prompt is built for every request. The same text each time keeps the provider's cache valid.
  loadContext(id, source, text) {
    this.get(id).context = this.send("session.start", id, { source, text }).then((reply) => reply.context)
  }

  /** Resolves to the notes for this prompt. */
  async beginTurn(id, agent, text) {
    const session = this.get(id)
    const isNewAgent = !session.context || session.agent !== agent
    clearTimeout(session.idleTimer)
    Object.assign(session, { agent, isBusy: true, isOpen: true })
    if (isNewAgent && !session.parent) this.end((other) => !other.isBusy)
    if (isNewAgent) this.loadContext(id, "startup", text)
    const reply = await this.send("chat.message", id, { output: { parts: [{ text }] } })
    return reply.context
  }

  endTurn(id) {
    const session = this.get(id)
    if (!session.isBusy) return
    this.send("session.idle", id, { text: session.said })
    Object.assign(session, { isBusy: false, said: "", replies: new Set() })
    session.idleTimer = setTimeout(() => this.end((other) => other === session), IDLE_MS)
    session.idleTimer.unref()
  }

  compacted(id, summary) {
    this.send("session.compacted", id, { text: summary })
    this.loadContext(id, "compact")
  }

  // OpenCode has no event for the end of a session. One is over when another opens, after a pause, or at the exit.
  end(isOver) {
    for (const [id, session] of this.known) {
      if (!session.parent && session.isOpen && isOver(session)) {
        session.isOpen = false
        this.send("dispose", id)
      }
    }
    return this.queue
  }

  async guard(id, tool, args) {
    if (!GUARDED.has(tool)) return
    const reply = await this.send("tool.execute.before", id, { input: { tool }, output: { args } })
    if (reply.deny) throw new Error(reply.deny)
  }

  /** Resolves to what the model should be shown in place of `output`. */
  async afterTool(id, tool, args, output, metadata) {
    const reply = await this.send("tool.execute.after", id, { input: { tool, args }, output: { output, metadata } })
    const shown = reply.output || output
    return reply.context ? `${shown}\n\n${reply.context}` : shown
  }
}

function failOpen(hook) {
  return async (...values) => {
    try {
      await hook(...values)
    } catch {
      // The agent carries on without kcpgit.
    }
  }
}

async function openCode1({ directory }) {
  const sessions = new Sessions(directory)
  const events = {
    "session.created": ({ info }) => {
      sessions.get(info.id).parent = info.parentID
    },
    "message.updated": ({ info }) => {
      if (info.role === "assistant") sessions.get(info.sessionID).replies.add(info.id)
    },
    "message.part.updated": ({ part }) => {
      const session = sessions.get(part.sessionID)
      if (part.type === "text" && part.text && session.replies.has(part.messageID)) session.said = part.text
    },
    "session.compacted": ({ sessionID }) => sessions.compacted(sessionID, sessions.get(sessionID).said),
    "session.error": ({ sessionID, error }) => sessions.send("session.error", sessionID, { text: error?.data?.message }),
    "session.idle": ({ sessionID }) => sessions.endTurn(sessionID),
  }

  return {
    event: failOpen(({ event }) => events[event.type]?.(event.properties)),

    "chat.message": failOpen(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await sessions.beginTurn(sessionID, message.agent, typed.map((part) => part.text).join("\n"))
      // Parts are ordered by id, so this one follows the last.
      const place = { id: `${parts.at(-1).id}k`, sessionID, messageID: message.id }
      if (text) parts.push({ ...place, type: "text", text, synthetic: true })
    }),

    "experimental.chat.system.transform": failOpen(async ({ sessionID }, { system }) => {
      const context = await sessions.known.get(sessionID)?.context
      // Some providers take only one system message.
      if (context) system.push([system.pop(), context].filter(Boolean).join("\n\n"))
    }),

    "tool.execute.before": ({ sessionID, tool }, { args }) => sessions.guard(sessionID, tool, args),

    "tool.execute.after": failOpen(async ({ sessionID, tool, args }, result) => {
      const { exit, outputPath } = result.metadata ?? {}
      const shown = await sessions.afterTool(sessionID, tool, args, result.output, { exit, outputPath })
      if (shown !== result.output) result.output = shown
    }),

    // `opencode run` does not wait for an event's handler, but it waits for this.
    dispose: () => sessions.end(() => true),
  }
}

async function openCode2(opencode) {
  const sessions = new Sessions(opencode.location.directory)
  const events = {
    "session.text.ended": ({ sessionID, text }) => {
      sessions.get(sessionID).said = text
    },
    "session.compaction.ended": ({ sessionID, text }) => sessions.compacted(sessionID, text),
    "session.execution.succeeded": ({ sessionID }) => sessions.endTurn(sessionID),
    "session.execution.interrupted": ({ sessionID }) => sessions.endTurn(sessionID),
    "session.execution.failed": ({ sessionID, error }) => {
      sessions.send("session.error", sessionID, { text: error?.message })
      sessions.endTurn(sessionID)
    },
  }

  async function followEvents() {
    for await (const { type, data } of opencode.event.subscribe()) {
      // One server has the sessions of every folder.
      if (sessions.known.has(data?.sessionID)) events[type]?.(data)
    }
  }

  // A prompt does not say which agent will answer it, so it waits for its first request.
  function holdPrompt({ sessionID, messageID, prompt }) {
    sessions.get(sessionID).prompts.push({ messageID, text: prompt.text })
  }

  async function completeRequest({ sessionID, agent, system, messages }) {
    const session = sessions.get(sessionID)
    if (!session.context) session.parent = (await opencode.session.get({ sessionID })).parentID
    for (const { messageID, text } of session.prompts.splice(0)) {
      session.notes.set(messageID, await sessions.beginTurn(sessionID, agent, text))
    }
    // A finished background job can wake a session without a prompt.
    if (!session.isBusy || session.agent !== agent) await sessions.beginTurn(sessionID, agent, "")
    const context = await session.context
    if (context) system.push({ type: "text", text: context })
    messages.forEach((message, index) => {
      const text = session.notes.get(message.id)
      if (text) messages[index] = { ...message, content: [...message.content, { type: "text", text }] }
    })
  }

  async function completeResult(call) {
    if (call.status !== "completed") return
    const [first, ...rest] = call.result.content ?? []
    const { exit, truncated } = call.result.metadata ?? {}
    const outputPath = truncated ? first.text?.match(/full output saved to (.+)\]$/)?.[1] : undefined
    const text = await sessions.afterTool(call.sessionID, call.tool, call.input, first?.text, { exit, outputPath })
    if (text !== first?.text) call.result = { ...call.result, content: [{ ...first, text }, ...rest] }
  }

  await opencode.session.hook("prompt", failOpen(holdPrompt))
  await opencode.session.hook("context", failOpen(completeRequest))
  await opencode.tool.hook("execute.before", ({ sessionID, tool, input }) => sessions.guard(sessionID, tool, input))
  await opencode.tool.hook("execute.after", failOpen(completeResult))
  failOpen(followEvents)()
  return () => sessions.end(() => true)
}

// A project's copy of this file and the user's may both load, so each has its own id. kcpgit answers only one of them.
const scope = COMMAND[COMMAND.indexOf("--scope") + 1]
export default { id: `kcpgit-${scope}`, server: openCode1, setup: openCode2 }

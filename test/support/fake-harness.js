// A small stand-in for dsh 0.2, around the real entry and the real sidecar. It serves what the real harness cannot:
// faults by the hundred, services that throw, and timing the entry alone.
import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { apply, Config } from '../../hooks/dsh/index.js'
import { packedBinary, scratch } from './harness.js'

const unpacked = scratch()
execFileSync('tar', ['-xzf', basename(process.env.TEST_TARBALL), '-C', unpacked], {
  cwd: dirname(process.env.TEST_TARBALL),
})
export const binary = join(unpacked, 'package', packedBinary)
process.env.DSH_JEV_BINARY = binary

export const message = (kind, ...texts) => ({
  role: 'user',
  content: texts.map((text) => ({ type: 'text', text })),
  source: { kind },
})

/** A whole file, as dsh's read shows it. */
export function rendered(path, content) {
  const rows = content
    .trimEnd()
    .split('\n')
    .map((line, i) => `${i + 1}: ${line}`)
  const footer = `(End of file - total ${rows.length} lines)`
  return `<path>${path}</path>\n<type>file</type>\n<content>\n${rows.join('\n')}\n\n${footer}\n</content>`
}

export class FakeHarness {
  root = scratch()
  cwd = this.root
  keys = {}
  tools = new Map()
  commands = new Map()
  #listeners = new Map()
  #disposers = []
  #sessions = new Map()
  #calls = 0

  /** `without` names the services to leave out; `header` adds to the session's. */
  constructor(t, config, { without = [], header = {} } = {}) {
    this.newSession(header)
    const registry = (map) => ({ register: (item) => (map.set(item.name, item), () => map.delete(item.name)) })
    const services = {
      dshHomePath: () => join(this.root, 'home'),
      workingDirectory: { get: () => this.cwd },
      credentials: { resolve: async (name) => this.keys[name] && { value: this.keys[name], source: 'file' } },
      systemPrompt: { assemble: (context) => this.#assemble(context) },
      webServer: {},
      connection: { fetch: { register: (route) => (this.route = route) } },
      sessions: { get: (id) => this.#sessions.get(id) ?? this.agent.session },
      tokenMeter: { estimateMessage: () => 0 },
      settings: {},
      tools: registry(this.tools),
      commands: registry(this.commands),
      fs: {
        resolve: async (path, { cwd }) => ({ targetKey: resolve(cwd, path) }),
        stat: async ({ targetKey }) => fs.existsSync(targetKey) && { version: fs.statSync(targetKey).mtimeMs },
        readText: async ({ targetKey }) => fs.readFileSync(targetKey, 'utf8'),
      },
    }
    for (const name of without) delete services[name]
    const ctx = {
      events: { _hooks: { 'tools/post-execute': [] } },
      get: (name) => services[name],
      inject: (names, use) => names.every((name) => services[name]) && use(ctx),
      effect: (start) => this.#disposers.push(start()),
      on: (name, listener) => {
        const listeners = this.#listeners.get(name) ?? new Set()
        this.#listeners.set(name, listeners.add(listener))
        return () => listeners.delete(listener)
      },
    }
    this.services = services
    this.config = Config({ baseUrl: 'http://127.0.0.1:9', ...config, prune: { timeoutMs: 30_000, ...config.prune } })
    apply(ctx, this.config)
    t.after(() => this.dispose())
  }

  newSession(header) {
    if (this.agent) this.endSession()
    this.addSession(header)
  }

  /** Starts a session beside the others. Every method acts on `agent`, which becomes the new session's. */
  addSession(header) {
    const history = []
    const session = {
      header: { id: randomUUID(), version: 4, cwd: this.root, ...header },
      surface: {
        replaceGeneration: 0,
        get nodes() {
          return [...history.keys()]
        },
      },
      deriveMessages: () => [...history],
      eventAt: (seq) => ({
        type: history[seq].role === 'tool' ? 'tool/result' : 'other',
        data: { message: history[seq] },
      }),
      append: (type, data, { surfaceOp } = {}) => {
        if (surfaceOp) session.surface.replaceGeneration++
        if (surfaceOp) history.splice(surfaceOp.startSeq, surfaceOp.endSeq + 1 - surfaceOp.startSeq, data.message)
        else if (data.message) history.push(data.message)
        this.emit('session/event', session, { type, data })
      },
    }
    this.#sessions.set(session.header.id, session)
    return (this.agent = { session, history, turn: 0 })
  }

  endSession() {
    this.emit('session/disposed', this.agent.session)
    this.#sessions.delete(this.agent.session.header.id)
  }

  get history() {
    return this.agent.history
  }

  dispose() {
    return Promise.all(this.#disposers.splice(0).map((dispose) => dispose()))
  }

  emit(name, ...args) {
    for (const listener of this.#listeners.get(name) ?? []) listener(...args)
  }

  #waterfall(name, args, innermost) {
    const listeners = [...(this.#listeners.get(name) ?? [])]
    const from = (i) => (i < listeners.length ? listeners[i](...args, () => from(i + 1)) : innermost())
    return from(0)
  }

  #assemble(context) {
    const prompt = { tools: ['read', ...this.tools.keys()].map((name) => ({ name })) }
    return this.#waterfall('system-prompt/assemble', [prompt, context], async () => prompt)
  }

  /** Begins a turn, and returns the decision on its first step. */
  async turn(...messages) {
    this.agent.turn++
    return this.step(1, messages)
  }

  async step(step, messages = []) {
    await this.#assemble({ agent: this.agent })
    const payload = { agent: this.agent, messages, turn: this.agent.turn, step }
    const decision = await this.#waterfall('agent/pre-step', [payload], async () => ({
      kind: 'enter',
      messages,
      newField: 1,
    }))
    this.history.push(...decision.messages)
    return decision
  }

  /** Has the model make one call, and runs it. */
  call(name, args, text, more) {
    return this.run(this.reply([], [{ name, arguments: args }])[0], text, more)
  }

  /** Adds a message of the model's, and returns its calls, each with an id. */
  reply(blocks, calls) {
    const execs = calls.map((call) => ({ ...call, callId: `call_${++this.#calls}`, agent: this.agent }))
    const asked = execs.map(({ callId, name, arguments: args }) => ({
      type: 'tool-call',
      id: callId,
      name,
      arguments: JSON.stringify(args),
    }))
    this.#append('assistant/message', { role: 'assistant', source: { kind: 'model' }, content: [...blocks, ...asked] })
    return execs
  }

  /** Runs a call whose tool does `work` and gives that text and value. Returns {denied} or {text, notices}. */
  async run(call, text, { value, work, isError = false, ...more } = {}) {
    const exec = { ...call, ...more }
    const { reason } = await this.#waterfall('tools/pre-execute', [exec], async () => ({ kind: 'allow' }))
    if (reason) return { denied: reason }
    const given = { isError, content: [{ type: 'text', text }], value }
    const result = await this.#waterfall('tools/execute', [exec], async () => (work?.(), given))
    const decision = await this.#waterfall('tools/post-execute', [exec, result], async () => ({ kind: 'accept' }))
    const content = decision.content ?? result.content
    this.emit('tools/result', exec, { ...result, content })
    this.#append('tool/result', { role: 'tool', source: { kind: 'tool', callId: exec.callId }, content })
    return { text: content[0].text, notices: decision.additionalContexts ?? [] }
  }

  #append(type, message) {
    this.agent.session.append(type, { message })
  }

  /** Writes a file and reads it as dsh's tool would. The outcome's `whole` is the text before any cut. */
  async read(file, content, more) {
    const path = resolve(this.cwd, file)
    fs.writeFileSync(path, content)
    const whole = rendered(path, content)
    return {
      whole,
      ...(await this.call('read', { file_path: file }, whole, {
        value: { path, totalLines: content.trimEnd().split('\n').length },
        ...more,
      })),
    }
  }

  fetch(url, page, more) {
    return this.call('web_fetch', { url }, `Fetched ${url} (HTTP 200)\n\n${page}`, more)
  }

  /** Calls one of the plugin's own tools. */
  use(name, args) {
    return this.tools.get(name).execute(args, { callId: 'own_call', name, arguments: args, agent: this.agent })
  }

  /** Asks as dsh's page would. */
  async page(payload) {
    const request = new Request('http://localhost/', { method: 'POST', body: JSON.stringify({ rpcId: '1', payload }) })
    return (await (await this.route.fetch(request)).json()).result.value
  }

  async status() {
    return (await this.commands.get('jev-status').handler({ agent: this.agent })).text
  }
}

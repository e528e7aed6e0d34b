// Reads dsh's session logs, and plays them to the real entry and sidecar in the fake harness.
import * as fs from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises'
import { zstdDecompressSync } from 'node:zlib'
import { message } from '../support/fake-harness.js'

/** A real model takes seconds over each step. This much lets the processors fall idle, and keeps the run short. */
const thinkingMs = 2

/** Returns the paths of the logs under the folder that `--logs` names. */
export function logFiles() {
  const folder = process.env.BENCH_LOGS
  const files = fs.globSync('**/*.{jsonl,jsonl.zstd}', { cwd: folder }).sort()
  if (files.length === 0) throw new Error(`${folder} has no log of dsh's.`)
  return files.map((file) => join(folder, file))
}

/** Returns a log's rows without its header. dsh compresses each batch of rows as a frame of its own. */
export function rowsOf(file) {
  let rest = fs.readFileSync(file)
  const parts = file.endsWith('.zstd') ? [] : [rest]
  while (file.endsWith('.zstd') && rest.length > 0) {
    const { buffer, engine } = zstdDecompressSync(rest, { info: true })
    parts.push(buffer)
    rest = rest.subarray(engine.bytesWritten)
  }
  return String(Buffer.concat(parts)).split('\n').filter(Boolean).slice(1).map(JSON.parse)
}

/** Before format 4, a result is wrapped in a block of its own. */
function resultOf({ content: [first, ...others], isError }) {
  const blocks = first?.type === 'tool-result' ? first.content : [first, ...others]
  return { text: blocks.map((block) => block?.text ?? '').join(''), isError: Boolean(isError ?? first?.isError) }
}

function argumentsOf(text) {
  try {
    return { ...JSON.parse(text) }
  } catch {
    return {} // dsh keeps a call whose arguments were cut short.
  }
}

/**
 * Returns a log as steps, one for each request to the model: whether a turn `begins` or the context was `compacted` before it,
 * the user's `messages`, the model's `blocks` of text, and its `calls`, each with its result.
 */
export function stepsOf(file) {
  const [steps, calls] = [[], new Map()]
  let next = { messages: [] }
  for (const { type, data, surfaceOp } of rowsOf(file)) {
    if (type === 'turn/start') next.begins = true
    else if (type === 'user/message' && surfaceOp?.op === 'replace') next.compacted = true
    else if (type === 'user/message') next.messages.push({ ...data, role: 'user' })
    else if (type === 'assistant/message') {
      steps.push({ ...next, blocks: data.message.content.filter(({ type }) => type !== 'tool-call'), calls: [] })
      next = { messages: [] }
    } else if (type === 'tool/call') calls.set(data.callId, { name: data.name, args: argumentsOf(data.arguments) })
    else if (type === 'tool/result' && surfaceOp?.op !== 'replace' && calls.has(data.message.source.callId))
      steps.at(-1)?.calls.push({ ...calls.get(data.message.source.callId), ...resultOf(data.message) })
  }
  return steps
}

/**
 * The guard works on real files, so each file that a call reads, writes or edits is kept in the harness's scratch folder.
 * Returns the call with its path moved there, and the `work` that does to the file what the tool did. No command is run.
 */
function withFile(dsh, { name, args, text, isError }) {
  if (typeof args.file_path !== 'string') return { name, args, text, isError }
  const path = join(dsh.root, resolve('/', args.file_path).replace(':', ''))
  const old = () => fs.statSync(path, { throwIfNoEntry: false })?.isFile() && fs.readFileSync(path, 'utf8')
  const contents = {
    read() {
      const rows = (old() || '').split('\n')
      for (const [, number, row] of text.matchAll(/^(\d+): (.*)$/gm)) rows[number - 1] = row
      return rows.join('\n')
    },
    write: () => String(args.content),
    edit: () => (old() || '').replace(args.old_string, () => args.new_string),
  }
  const work = () => {
    const content = !isError && contents[name]?.()
    if (!content || content === old()) return
    fs.mkdirSync(dirname(path), { recursive: true })
    fs.writeFileSync(path, content)
  }
  return { name, args: { ...args, file_path: path }, text, isError, work, value: { path } }
}

/** Plays steps to the current agent of a harness, and keeps the time that the plugin's hooks took. */
export class Player {
  /** For each result, all the milliseconds since the one before it, the start of its step or turn included. */
  results = []
  turns = []
  /** How many results were replaced as they came. */
  changed = 0
  #owed = 0

  constructor(dsh) {
    this.dsh = dsh
  }

  /** The entry mirrors in a microtask after its hook has returned, so the clock runs until the event loop has turned. */
  async #timed(work) {
    const started = performance.now()
    const outcome = await work()
    await nextTick()
    this.#owed += performance.now() - started
    return outcome
  }

  async play(steps) {
    const { dsh } = this
    for (const { begins, compacted, messages, blocks, calls } of steps) {
      if (compacted) this.compact()
      const owed = this.#owed
      if (begins) await this.#timed(() => dsh.turn(...messages))
      else await this.#timed(() => dsh.step(2, messages))
      if (begins) this.turns.push(this.#owed - owed)
      const moved = calls.map((call) => withFile(dsh, call))
      const asked = moved.map(({ name, args }) => ({ name, arguments: args }))
      await sleep(thinkingMs)
      const execs = await this.#timed(() => dsh.reply(blocks, asked))
      for (const [i, exec] of execs.entries()) await this.#run(exec, moved[i])
    }
  }

  async #run(exec, { text, isError, value, work }) {
    const untimed = () => {
      this.#owed += performance.now()
      work?.()
      this.#owed -= performance.now()
    }
    const outcome = await this.#timed(() => this.dsh.run(exec, text, { isError, value, work: untimed }))
    this.changed += Number(!outcome.denied && outcome.text !== text)
    this.results.push(this.#owed)
    this.#owed = 0
  }

  /** Replaces the whole context with a summary. */
  compact() {
    const surfaceOp = { startSeq: 0, endSeq: this.dsh.history.length - 1 }
    this.dsh.agent.session.append('user/message', { message: message('plugin', 'A summary.') }, { surfaceOp })
  }
}

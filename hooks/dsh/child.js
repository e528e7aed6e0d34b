// One run of the sidecar process, and JSON-RPC over its pipes, a message a line.
import { spawn } from 'node:child_process'
import { tmpdir } from 'node:os'
import { JSONRPCClient } from 'json-rpc-2.0'
import { debugging } from './safely.js'

/** How long a cancelled call may go unanswered before the process counts as hung. */
const hungAfterMs = 5000
/** dsh gives all plugins together five seconds to stop. */
const exitMs = 3000

// dsh copies a project's .env into its own environment, so the child gets only what it needs.
const inherited =
  /^(path|pathext|home|userprofile|systemroot|te?mp(dir)?|tz|(https?|all|no)_proxy|ssl_cert_(file|dir)|dsh_jev_log)$/i

export class Child {
  #process
  #client
  #nextId = 0

  /**
   * @param {string} binary
   * @param {string} home
   */
  constructor(binary, home) {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name)))
    const child = spawn(binary, ['serve'], { cwd: tmpdir(), env: { ...env, DSH_HOME: home }, windowsHide: true })
    this.#process = child
    this.#client = new JSONRPCClient((message) => {
      if (!child.stdin?.writable) throw new Error('the sidecar has stopped')
      // Each write wakes the sidecar, so messages that are sent together share one.
      child.stdin.cork()
      process.nextTick(() => child.stdin.uncork())
      child.stdin.write(JSON.stringify(message) + '\n')
    })

    /** Resolves, with the cause, once the process is gone. @type {Promise<string>} */
    this.closed = new Promise((resolve) => {
      child.on('error', (/** @type {NodeJS.ErrnoException} */ error) => resolve(error.code ?? error.message))
      child.on('close', (status, signal) => resolve(signal ?? `exit status ${status}`))
    })
    this.closed.then((cause) => this.#client.rejectAllPendingRequests(cause))
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe?.on('error', () => this.kill())
    child.stderr?.on('data', (chunk) => debugging && process.stderr.write(chunk))

    // Not readline, which also breaks lines at the U+2028 that JSON allows in a string.
    let partial = ''
    child.stdout?.setEncoding('utf8').on('data', (/** @type {string} */ chunk) => {
      const lines = (partial + chunk).split('\n')
      partial = lines.pop() ?? ''
      try {
        for (const line of lines) this.#client.receive(JSON.parse(line))
      } catch {
        this.kill()
      }
    })
  }

  /**
   * When the signal aborts, the sidecar is told to stop and answers with what it has.
   * @type {(method: string, params: object, signal: AbortSignal) => Promise<any>}
   */
  call = async (method, params, signal) => {
    const id = ++this.#nextId
    /** @type {NodeJS.Timeout | undefined} */
    let watchdog
    const cancel = () => {
      this.notify('cancel', { id })
      watchdog = setTimeout(() => this.kill(), hungAfterMs).unref()
    }
    const pending = this.#client.requestAdvanced({ jsonrpc: '2.0', id, method, params })
    if (signal.aborted) cancel()
    signal.addEventListener('abort', cancel, { once: true })
    const { result, error } = await pending
    signal.removeEventListener('abort', cancel)
    clearTimeout(watchdog)
    if (error) throw new Error(error.message)
    return result
  }

  /** @type {(method: string, params: object) => void} */
  notify = (method, params) => this.#client.notify(method, params)

  kill = () => this.#process.kill('SIGKILL')

  /** Closes the sidecar's input, on which it finishes what it is doing, writes its ledger and exits. */
  async stop() {
    const timer = setTimeout(this.kill, exitMs)
    this.#process.stdin?.end()
    await this.closed
    clearTimeout(timer)
  }
}

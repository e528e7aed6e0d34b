// The real DeepSeek Harness with the packed plugin installed, in scratch folders, on loopback.
// `npm test` makes the harness and the tarball and names them in the environment.
import assert from 'node:assert/strict'
import { execFile, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { Model } from './model.js'
import { scratch } from './scratch.js'

export { call, fetchPage, read, subagent, write } from './model.js'
export { scratch }

const { TEST_HARNESS, TEST_HARNESS_RC8, TEST_PROFILES, TEST_STORE, TEST_TARBALL } = process.env
assert(TEST_HARNESS && TEST_TARBALL, 'Run this through `npm test -- js FILE`, which sets up the harness.')
const plugin = 'dsh-jev-sidecar'

/** What differs between the versions of dsh. The functions give the method and the payload of a call to the web API. */
const versions = {
  '0.2.1': {
    folder: TEST_HARNESS,
    codeMode: 'ptc',
    webRow: { id: 'web', config: { searchProvider: 'deepseek-official', fetchProvider: 'test-pages' } },
    session: (verb, request) => [`session/${verb}`, { args: { request } }],
    command: (agentId, line) => ['commands/execute', { args: { agentId, line, submittedAttachments: [] } }],
    storeKey: (ref, value) => ['credentials/set', { args: { ref, value } }],
  },
  'rc.8': {
    folder: TEST_HARNESS_RC8,
    codeMode: 'code',
    webRow: { id: 'tool-web', disabled: false, config: { fetch: true } },
    session: (verb, request) => [`session.${verb}`, request],
    command: (agentId, line) => ['commands/execute', { args: { agentId, line, images: [] } }],
    storeKey: (ref, value) => ['credentials.set', { ref, value }],
  },
}

/** Where the program lies in the package. */
export const packedBinary = join(
  'bin',
  `${process.platform}-${process.arch}`,
  process.platform === 'win32' ? 'dsh-jev.exe' : 'dsh-jev',
)

/** Waits until check returns something, and returns it. */
export async function eventually(check, what = String(check), patienceMs = 60_000) {
  for (const ends = Date.now() + patienceMs; Date.now() < ends; await sleep(25)) {
    const found = await check()
    if (found) return found
  }
  assert.fail(`never happened: ${what}`)
}

export class Harness {
  /**
   * Options: `version` (0.2.1 or rc.8), `profile` (headless or web), `config` (the plugin's settings, or null for none at all),
   * `env`, `codeMode`, `rows` (more patch rows), `command` (a program to run in place of the unpacked dsh), and `install`: what
   * to install in place of the tarball, or false for nothing.
   */
  static async create(t, { install = TEST_TARBALL, ...options } = {}) {
    const harness = new Harness(options, await new Model().listen())
    t.after(() => harness.close())
    if (install) await harness.#install(install)
    return harness
  }

  #version
  #command
  #server
  #cookie = ''
  /** The rows that were last written, so that a start does not undo what the card has saved into the same file. */
  #patched

  constructor({ version = '0.2.1', profile = 'headless', config = {}, env = {}, rows = [], codeMode, command }, model) {
    this.#version = versions[version] ?? assert.fail(`Name one of: ${Object.keys(versions).join(', ')}.`)
    const cli = join(this.#version.folder, 'node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js')
    this.#command = command ? [command] : [process.execPath, cli]
    const root = scratch()
    Object.assign(this, { version, profile, config, rows, model, root })
    this.home = join(root, '我的 home', '.dsh')
    this.workspace = join(root, 'workspace')
    this.storage = join(this.home, 'storages', 'dsh_jev_sidecar')
    this.package = join(this.home, 'profiles', profile, 'node_modules', plugin)
    this.binary = join(this.package, packedBinary)
    for (const folder of [this.home, this.workspace, join(root, 'tmp')]) fs.mkdirSync(folder, { recursive: true })
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(DSH|JEV|TYPESAFE|DEEPSEEK)_|^NODE_TEST/.test(name),
    )
    this.env = {
      ...Object.fromEntries(inherited),
      DSH_HOME: this.home,
      TMPDIR: join(root, 'tmp'),
      DSH_TELEMETRY_DISABLED: '1',
      DSH_JEV_LOG: 'debug',
      DEEPSEEK_API_KEY: 'scripted-model-key',
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_SEARCH_BASE_URL: `${model.url}/search/v1`,
      ...(codeMode && { DSH_TOOLS_MODE: this.#version.codeMode }),
      NODE_COMPILE_CACHE: join(this.#version.folder, 'compiled'),
      pnpm_config_offline: 'true',
      pnpm_config_store_dir: join(TEST_STORE, 'files'),
      pnpm_config_cache_dir: join(TEST_STORE, 'metadata'),
      ...env,
    }
  }

  /** Writes a file of the workspace. */
  write(path, content) {
    fs.mkdirSync(dirname(join(this.workspace, path)), { recursive: true })
    fs.writeFileSync(join(this.workspace, path), content)
  }

  read(path) {
    return fs.readFileSync(join(this.workspace, path), 'utf8')
  }

  /** Gives web_fetch a page. */
  page(url, content) {
    fs.mkdirSync(join(this.root, 'pages'), { recursive: true })
    fs.writeFileSync(join(this.root, 'pages', encodeURIComponent(url)), content)
  }

  /** Runs dsh's command line. Package managers keep the real home, for its registry settings and caches. */
  dsh(...args) {
    const env = args[0] === 'plugin' ? { ...this.env, PWD: this.workspace } : this.#privateEnv()
    const [program, ...rest] = [...this.#command, ...args]
    const running = promisify(execFile)(program, rest, { cwd: this.workspace, env, timeout: 500_000 })
    running.child.stdin.end()
    return running
  }

  /** Runs the installed dsh-jev with --json. */
  async jev(...args) {
    const { stdout } = await promisify(execFile)(this.binary, [...args, '--json'], {
      env: this.#privateEnv(),
      maxBuffer: 1 << 26,
    })
    return JSON.parse(stdout)
  }

  /** What `dsh-jev replay --changes` makes of the sessions so far, with the present settings. */
  async changes() {
    const settings = join(this.root, 'replay.json')
    fs.writeFileSync(settings, JSON.stringify(this.config))
    const args = ['replay', '--changes', '--config', settings]
    const { stdout } = await promisify(execFile)(this.binary, args, { env: this.#privateEnv() })
    return stdout.split('\n').filter(Boolean).map(JSON.parse)
  }

  /** Writes the profile's patch, which a running dsh reloads. With no address given, the judge's is a closed port. */
  patch() {
    const file = join(this.home, 'profiles', this.profile, 'cordis.patch.yml')
    fs.mkdirSync(dirname(file), { recursive: true })
    fs.writeFileSync(file, (this.#patched = this.#rows()))
  }

  /**
   * Runs one headless turn. Returns the main agent's `requests`, the `last` of them, its subagents' as `delegated`, `stdout`,
   * `stderr` and, if asked, `status`.
   */
  async run(task, steps, { status = false } = {}) {
    const statusFile = join(this.root, 'status.txt')
    fs.rmSync(statusFile, { force: true })
    this.env.TEST_STATUS = status ? '1' : ''
    this.patch()
    this.model.script(steps)
    const printed = await this.dsh('--profile', 'headless', task).finally(() => assert.ifError(this.model.failure))
    return { ...this.#outcome(), ...printed, status: status ? fs.readFileSync(statusFile, 'utf8') : undefined }
  }

  /** Starts the web profile and logs in. A browser logs in by opening `loginUrl`. */
  async serve() {
    if (this.#patched !== this.#rows()) this.patch()
    const [program, ...args] = [...this.#command, '--profile', 'web', '--no-open', '--port', '0']
    this.#server = spawn(program, args, { cwd: this.workspace, env: this.#privateEnv() })
    this.pid = this.#server.pid
    this.stderr = ''
    this.#server.stderr.on('data', (chunk) => (this.stderr += chunk))
    for await (const line of createInterface(this.#server.stdout)) {
      this.loginUrl = line.match(/http:\/\/(127\.0\.0\.1|localhost):\d+\S*/)?.[0]
      if (!this.loginUrl) continue
      this.url = new URL(this.loginUrl).origin
      const { headers } = await fetch(this.loginUrl, { redirect: 'manual' })
      this.#cookie = headers.get('set-cookie')?.split(';')[0] ?? ''
      return
    }
    assert.fail(`dsh did not start: ${this.stderr}`)
  }

  async stop(signal = 'SIGTERM') {
    const server = this.#server
    this.#server = undefined
    if (server?.kill(signal)) await once(server, 'exit')
  }

  /** Calls the web profile's API. */
  async api(method, payload) {
    const response = await fetch(`${this.url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: this.#cookie },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    if (!response.ok) assert.fail(`${method}: HTTP ${response.status} ${await response.text()}`)
    const { result } = await response.json()
    assert(result.ok, `${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  async newSession(options = {}) {
    return (await this.#session('create', { cwd: this.workspace, ...options })).sessionId
  }

  async fork(sessionId) {
    return (await this.#session('fork', { sessionId })).sessionId
  }

  /** Saves a key in the web profile's store. */
  storeKey(name, value) {
    return this.api(...this.#version.storeKey(name, value))
  }

  /** Runs one turn of a web session, until it and its subagents rest. Returns `requests`, `last` and `delegated`, as run does. */
  async turn(sessionId, text, steps, { patienceMs } = {}) {
    const rested = join(this.root, `${sessionId}.rested`)
    fs.rmSync(rested, { force: true })
    this.model.script(steps)
    await this.#session('prompt', {
      sessionId,
      requestId: randomUUID(),
      mode: 'queue',
      content: [{ type: 'text', text }],
    })
    const hasRested = () => {
      assert.ifError(this.model.failure)
      return fs.existsSync(rested)
    }
    await eventually(hasRested, `the end of the turn; ${this.stderr}`, patienceMs)
    return this.#outcome()
  }

  /** Runs a slash command in a web session. */
  async command(sessionId, line) {
    return (await this.api(...this.#version.command(sessionId, line))).result.text
  }

  /** The ids of the sidecars that run from this installation. */
  async sidecars() {
    const { stdout } = await promisify(execFile)('ps', ['-Awwo', 'pid=,args='])
    const lines = stdout.split('\n').filter((line) => line.includes(this.root) && line.endsWith('dsh-jev serve'))
    return lines.map((line) => parseInt(line))
  }

  async close() {
    await this.stop()
    this.model.close()
  }

  /** Installing takes seconds, so the tarball is installed once for each version and profile, and that folder is copied. */
  async #install(source) {
    const add = () => this.dsh('plugin', '--profile', this.profile, 'add', source)
    if (source !== TEST_TARBALL) return add()
    const folder = join(this.home, 'profiles', this.profile)
    const shared = join(TEST_PROFILES, `${this.version}-${this.profile}`)
    const copy = (from, to) => fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true })
    if (fs.existsSync(shared)) return copy(shared, folder)
    await add()
    const partial = `${shared}-${randomUUID()}`
    copy(folder, partial)
    // The rename fails only if another test file, running beside this one, got there first.
    await fs.promises.rename(partial, shared).catch(() => assert(fs.existsSync(shared)))
  }

  #rows() {
    const prune = { timeoutMs: 30_000, ...this.config?.prune } // A busy test machine can be slow.
    const settings = { id: plugin, config: { baseUrl: 'http://127.0.0.1:9', ...this.config, prune } }
    const probe = { id: 'test-probe', name: join(import.meta.dirname, 'probe.js'), config: { folder: this.root } }
    const hasSettings = this.config && fs.existsSync(this.package)
    return JSON.stringify([...(hasSettings ? [settings] : []), this.#version.webRow, { insert: [probe] }, ...this.rows])
  }

  #session(verb, request) {
    return this.api(...this.#version.session(verb, request))
  }

  #privateEnv() {
    return { ...this.env, HOME: dirname(this.home) }
  }

  #outcome() {
    const { requests, delegated } = this.model
    return { requests, last: requests.at(-1), delegated }
  }
}

// Each feature through the interfaces that keep a process running: the dsh entry, in the fake harness, and MCP.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { Child } from '../../hooks/dsh/child.js'
import { binary, FakeHarness, message } from '../support/fake-harness.js'
import { scratch } from '../support/harness.js'
import { startJudge } from '../support/judge.js'
import { hiddenRanges } from '../support/samples.js'
import { buildLog, catalog, inputs, milliseconds, printTable, quantile, questions, scoped, timed } from './support.js'

const rows = []

/**
 * Times some work at two sizes. `prepare` is given a size and one of `samples`, and returns the work. That reports
 * whether the feature acted, and only those times count, since passing something over is quicker.
 */
async function measure(name, unit, sizes, samples, prepare) {
  if (!name.includes(process.env.BENCH_ONLY ?? '')) return
  const cells = []
  for (const size of sizes) {
    const times = []
    for (const sample of samples(size)) {
      const work = await prepare(sample, size)
      await sleep(10) // The sidecar's books are done while the model thinks.
      let acted
      const ms = await timed(async () => (acted = await work()))
      if (acted) times.push(ms)
    }
    cells.push(`${size} ${unit}`, times.length > 0 ? milliseconds(quantile(times, 0.5)) : 'never acted', times.length)
  }
  rows.push([name, ...cells])
}

const texts = (kind) => (kilobytes) => inputs(kind, kilobytes * 1000, 15)
const thrice = () => [1, 2, 3]
const isCut = ({ text }) => hiddenRanges(text).length > 0

async function begin(dsh, task) {
  dsh.newSession()
  await dsh.turn(message('user', task))
}

/** Returns what dsh shows of a result over its cap, and saves the whole as dsh does. */
function spilled(text) {
  const file = join(scratch(), 'session-0123456789ab', '0123456789ab-bash.txt')
  fs.mkdirSync(join(file, '..'))
  fs.writeFileSync(file, text)
  return `${text.slice(0, 24_900)}\n${text.slice(-24_900)}\n(Omitted some bytes. Full formatted result stored at: ${file})`
}

/** Reads that many files in one turn, and returns their paths. The next turn can shelve them. */
async function readMany(dsh, count) {
  await begin(dsh, 'Get to know this library.')
  const files = inputs('code', 6000, count)
  for (const [i, { text }] of files.entries()) await dsh.read(`${i}.go`, text)
  return files.map((_, i) => join(dsh.root, `${i}.go`))
}

async function shelve(dsh) {
  await dsh.turn(message('user', 'Leave all that, and write the release notes for the next version.'))
  return dsh.history.some(({ content }) => content[0].text?.startsWith('[jev shelved]'))
}

async function shortening(dsh) {
  await measure('Fold a file that is printed again', 'KB', [4, 40], texts('code'), async ({ text, task }) => {
    const print = () => dsh.call('bash', { command: 'cat file.go' }, text)
    await begin(dsh, task)
    await dsh.read('file.go', text, { arguments: { file_path: 'file.go', limit: 1999 } })
    return async () => (await print()).text.includes(' same as ')
  })
  await measure('Prune a read', 'KB', [15, 48], texts('code'), async ({ text, task }) => {
    await begin(dsh, task)
    return async () => isCut(await dsh.read('file.go', text))
  })
  for (const kind of ['english', 'chinese']) {
    await measure(`Prune and screen a page, ${kind}`, 'KB', [15, 48], texts(kind), async ({ text, task }) => {
      await begin(dsh, task)
      return async () => isCut(await dsh.fetch('https://docs.test/', text))
    })
  }
  const logs = (kilobytes) => thrice().map((n) => buildLog(kilobytes * 1000, n * 10_000))
  await measure('Prune the log of a failed build', 'KB', [60, 600], logs, async (log) => {
    const shown = spilled(`${log}\n[exit code: 1]`)
    await begin(dsh, 'Find out why the build fails.')
    return async () => isCut(await dsh.call('bash', { command: 'make' }, shown))
  })
  await measure('Shelve at the start of a turn', 'files', [30, 300], thrice, async (_, count) => {
    await readMany(dsh, count)
    return () => shelve(dsh)
  })
}

async function advice(dsh) {
  for (const kind of ['english', 'chinese']) {
    await measure(`Screen an MCP result, ${kind}`, 'KB', [4, 40], texts(kind), async ({ text, task }) => {
      await begin(dsh, task)
      return () => dsh.call('mcp__docs__get', {}, text)
    })
    const tasks = () => texts(kind)(1)
    await measure(`Suggest a skill, ${kind}`, 'skills', [15, 150], tasks, ({ task }, count) => {
      const listing = { ...message('', 'Skills.'), source: { kind: 'skill-catalog', entries: catalog(kind, count) } }
      dsh.newSession()
      return () => dsh.turn(listing, message('user', task))
    })
  }
}

/** The times include the command's own writes. */
async function guard(dsh) {
  const commands = {
    'changes none': ['make', undefined],
    'reformats all': ['make format', (text) => text.replaceAll('\t', '  ')],
    'removes lines from all': ['git checkout older', (text) => text.replace(/^\s*\/\/.*\n/gm, '')],
  }
  for (const [name, [command, change]] of Object.entries(commands)) {
    await measure(`Guard files through a command that ${name}`, 'files', [30, 300], thrice, async (_, count) => {
      const paths = await readMany(dsh, count)
      const shelved = await shelve(dsh)
      const work = () =>
        change && paths.forEach((path) => fs.writeFileSync(path, change(String(fs.readFileSync(path)))))
      return async () => (await dsh.call('bash', { command }, '(no output)', { work })) && shelved
    })
  }
}

async function tools(where, use) {
  for (const kind of ['english', 'chinese']) {
    await measure(`\`jev_ask\` ${where}, ${kind}`, 'KB', [2, 20], texts(kind), ({ text }) => {
      return () => use('jev_ask', { state: text, questions })
    })
  }
  await measure(`\`jev_gate\` ${where}`, 'KB', [0.8, 8], texts('english'), ({ text, task }) => {
    return () => use('jev_gate', { request: task, claims: ['It can fail.'], evidence: text })
  })
}

await scoped(async (t) => {
  const dsh = new FakeHarness(t, { backend: 'local', shelve: { enabled: true } })
  for (const part of [shortening, advice, guard]) await part(dsh)
})

await scoped(async (t) => {
  const judge = await startJudge(t)
  const dsh = new FakeHarness(t, { ...judge.config, sessionCallLimit: 10_000 })
  dsh.keys = judge.env
  await measure('Prune a read with a judge', 'KB', [15, 48], texts('code'), async ({ text, task }) => {
    await begin(dsh, task)
    return async () => isCut(await dsh.read('file.go', text))
  })
  await measure('`jev_gate` in dsh after many reads', 'files', [30, 300], thrice, async (_, count) => {
    await readMany(dsh, count)
    return () => dsh.use('jev_gate', { request: 'Read it.', claims: ['It can fail.'], evidence: '$tool:read' })
  })
  await begin(dsh, 'Hello.')
  await tools('in dsh', (name, args) => dsh.use(name, args))

  const settings = join(dsh.root, 'settings.json')
  const limits = { requestsPerMinute: 0, tokensPerSecond: 0 }
  fs.writeFileSync(settings, JSON.stringify({ ...judge.config, mcp: limits }))
  const mcp = new Client({ name: 'bench', version: '1' })
  const env = { ...judge.env, HOME: dsh.root }
  await mcp.connect(new StdioClientTransport({ command: binary, args: ['mcp', '--config', settings], env }))
  t.after(() => mcp.close())
  await tools('over MCP', async (name, args) => {
    const { isError, content } = await mcp.callTool({ name, arguments: args })
    assert(!isError, content[0].text)
    return true
  })
})
printTable(['Work', 'Small input', 'Median wait', 'Samples', 'Large input', 'Median wait', 'Samples'], rows)

const starts = []
for (let i = 0; i < 30; i++) {
  const home = scratch()
  let child
  starts.push(await timed(() => (child = new Child(binary, home)).call('configure', {}, new AbortController().signal)))
  await child.stop()
}
console.log(`\nFrom its spawn to its first reply, the sidecar takes ${milliseconds(quantile(starts, 0.5))}.`)

// Real inputs that nothing was tuned on, and the arithmetic of the benchmark's tables.
import { execFileSync, spawnSync } from 'node:child_process'
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const goSource = join(execFileSync('go', ['env', 'GOROOT'], { encoding: 'utf8' }).trim(), 'src')
const harnessPackages = join(process.env.TEST_HARNESS_RC8, 'node_modules', '@deepseek-ai')

/** Where each kind of text comes from, and a request about one piece of it. */
const corpora = {
  code: {
    files: () => globSync(`${goSource}/{net,go,encoding,text,archive,database,os,crypto/x509}/**/*.go`),
    ask: (name) => `${name} gives the wrong result for empty input.`,
    topics: /^func (?:\(.*?\) )?(\w{6,})\(/gm,
  },
  english: {
    files: () => globSync([`${harnessPackages}/*/README.md`, `${harnessPackages}/../*/README.md`]),
    ask: (name) => `What does ${name} do?`,
    topics: /`([a-z]+[A-Z]\w{4,})`/g,
  },
  chinese: {
    files: () => globSync(`${harnessPackages}/*/README.zh.md`),
    ask: (name) => `${name} 在什么情况下会失败？`,
    topics: /`([a-z]+[A-Z]\w{4,})`/g,
  },
}

/** Returns up to count different texts of about that many bytes, each with a task. */
export function inputs(kind, bytes, count) {
  const { files, ask, topics } = corpora[kind]
  const found = []
  let text = ''
  for (const file of (corpora[kind].found ??= files().sort())) {
    if (/_test\.go$|testdata/.test(file)) continue
    text += readFileSync(file, 'utf8')
    if (Buffer.byteLength(text) < bytes) continue
    text = String(Buffer.from(text).subarray(0, bytes))
    text = text.slice(0, text.lastIndexOf('\n') + 1)
    const names = [...text.matchAll(topics)]
    if (names.length > 0 && found.push({ text, task: ask(names[names.length >> 1][1]) }) === count) break
    text = ''
  }
  return found
}

/** Returns that many skills, each described by a different text. */
export function catalog(kind, count) {
  const texts = [600, 1200, 2400].flatMap((bytes) => inputs(kind, bytes, count)).slice(0, count)
  return texts.map(({ text }, i) => ({ name: `skill-${i}`, description: text.slice(0, 500) }))
}

/** Returns the log of a build that fails: that many bytes of the commands that build Go's library, and an error. */
export function buildLog(bytes, from = 0) {
  const { stderr } = spawnSync('go', ['build', '-a', '-n', 'std'], { encoding: 'utf8', maxBuffer: 1 << 26 })
  return `${stderr.slice(from, from + bytes)}\nnet/ip.go:12:3: undefined: mask`
}

export const questions = { fails: { type: 'noul', instructions: 'Can it fail?' } }

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]
}

export async function timed(work) {
  const started = performance.now()
  await work()
  return performance.now() - started
}

const capital = (word) => word[0].toUpperCase() + word.slice(1)

export function printTable(header, rows) {
  const line = (cells) => `| ${cells.join(' | ').replace(/\b(english|chinese)\b/, capital)} |`
  console.log(['', line(header), `|---|${'--:|'.repeat(header.length - 1)}`, ...rows.map(line)].join('\n'))
}

/** Runs work with what the test helpers expect of a test: somewhere to leave their clean-ups. */
export async function scoped(work) {
  const cleanUps = []
  try {
    return await work({ after: (cleanUp) => cleanUps.push(cleanUp) })
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp()
  }
}

export const count = (number) => number.toLocaleString('en')

export const milliseconds = (ms) => `${ms < 10 ? ms.toPrecision(2) : count(Math.round(ms))} ms`

/** Returns the CPU time and the memory of the sidecar that this process has started. Linux alone tells them so. */
export function sidecarUsage() {
  const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8')
  const children = proc(process.pid, `task/${process.pid}/children`).trim().split(' ')
  const pid = children.find((child) => proc(child, 'cmdline').endsWith('\0serve\0'))
  const megabytes = (field) => Number(proc(pid, 'status').match(`${field}:\\s*(\\d+)`)[1]) / 1024
  const [user, system] = proc(pid, 'stat').split(' ').slice(13).map(Number)
  return { cpuMs: (user + system) * 10, nowMB: megabytes('VmRSS'), peakMB: megabytes('VmHWM') }
}

export const jsonLines = (values) => values.map((value) => JSON.stringify(value) + '\n').join('')

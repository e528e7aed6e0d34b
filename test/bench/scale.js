// Memory and time as one conversation grows. It is made by joining real ones end to end, without their compactions.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { binary, FakeHarness, message } from '../support/fake-harness.js'
import { scratch } from '../support/harness.js'
import { logFiles, Player, stepsOf } from './logs.js'
import { count, jsonLines, milliseconds, printTable, quantile, scoped, sidecarUsage, timed } from './support.js'

/** A token of these conversations is a little shorter than this, so each has at least as many as its row says. */
const bytesPerToken = 4
const [rounds, subagents, subagentTokens] = [5, 20, 50_000]

/** Yields steps, each with the `request` that it serves. */
function* endlessSteps() {
  for (let request = []; ;) {
    for (const file of logFiles()) {
      for (const step of stepsOf(file)) {
        if (step.messages.length > 0) request = step.messages
        yield { ...step, request, compacted: false }
      }
    }
  }
}

/** Takes steps until they hold that many tokens. They begin with a request, without which nothing would be pruned. */
function take(source, tokens) {
  const steps = []
  for (let bytes = 0; bytes < tokens * bytesPerToken;) {
    const { messages, blocks, calls } = steps[steps.push(source.next().value) - 1]
    const parts = [...messages.flatMap(({ content }) => content), ...blocks, ...calls]
    for (const { text = '', args = '' } of parts) bytes += text.length + JSON.stringify(args).length
  }
  return steps.with(0, { ...steps[0], begins: true, messages: steps[0].request })
}

/** Nothing is shelved within a turn, so all of it stays in the context. */
const asOneTurn = (steps) => steps.map((step, i) => ({ ...step, begins: i === 0 }))

await scoped(async (t) => {
  const dsh = new FakeHarness(t, { backend: 'local', shelve: { enabled: true } })
  const [main, source, rows] = [dsh.agent, endlessSteps(), []]
  for (let round = 1; round <= rounds; round++) {
    const player = new Player(dsh)
    await player.play(asOneTurn(take(source, 1_000_000)))
    const others = []
    for (let i = 0; i < subagents; i++) {
      others.push(dsh.addSession({ origin: 'subagent', parentSession: main.session.header.id }))
      await new Player(dsh).play(asOneTurn(take(source, subagentTokens)))
    }
    dsh.agent = main
    const held = sidecarUsage().nowMB
    const shelving = await timed(() => dsh.turn(message('user', 'Now write the release notes for the new version.')))
    const waits = [0.5, 0.99].map((share) => milliseconds(quantile(player.results, share)))
    rows.push([
      round,
      ...[held, sidecarUsage().peakMB].map((mb) => `${mb.toFixed()} MB`),
      ...waits,
      milliseconds(shelving),
    ])
    for (dsh.agent of others) dsh.endSession()
    dsh.agent = main
    player.compact()
  }
  printTable(
    ['Round', "The sidecar's memory", 'Its peak so far', 'Median wait for a result', 'p99', 'Wait for the next turn'],
    rows,
  )
  await sleep(2000)
  const { cpuMs } = sidecarUsage()
  await sleep(10_000)
  console.log(`\nIn 10 idle seconds the sidecar used ${sidecarUsage().cpuMs - cpuMs} ms of CPU.`)
})

/**
 * Returns the mean time that `dsh-jev replay` takes over a conversation, on one processor: with a process for
 * each `alone`, and with all of them `together` in one, where they share its start and its counted words.
 */
async function replayMs(conversations) {
  const folder = scratch()
  for (const [n, steps] of conversations.entries()) {
    const rows = steps.flatMap(({ begins, messages, blocks, calls }, step) => [
      ...(begins ? [{ type: 'turn/start', data: {} }] : []),
      ...messages.map((data) => ({ type: 'user/message', data })),
      { type: 'assistant/message', data: { message: { content: blocks } } },
      ...calls.flatMap(({ name, args, text, isError }, i) => {
        const callId = `${step}-${i}`
        const result = { ...message('tool', text), isError, source: { kind: 'tool', callId } }
        return [
          { type: 'tool/call', data: { callId, name, arguments: JSON.stringify(args) } },
          { type: 'tool/result', data: { message: result } },
        ]
      }),
    ])
    const log = [{ type: 'session', version: 4 }, ...rows.map((row, seq) => ({ ...row, seq }))]
    writeFileSync(join(folder, `${n}.jsonl`), jsonLines(log))
  }
  const settings = join(scratch(), 'settings.yml')
  writeFileSync(settings, 'shelve: {enabled: true}')
  const env = { HOME: folder, DSH_HOME: folder, GOMAXPROCS: '1' }
  const once = (path) => timed(() => execFileSync(binary, ['replay', '--json', '--config', settings, path], { env }))
  const best = async (path) => Math.min(await once(path), await once(path))
  let alone = 0
  for (const n of conversations.keys()) alone += await best(join(folder, `${n}.jsonl`))
  return { alone: alone / conversations.length, together: (await best(folder)) / conversations.length }
}

// The short conversations are the ten parts of a long one, so both sides have the same text.
const rows = []
for (const tokens of [10_000, 100_000]) {
  const source = endlessSteps()
  const long = Array.from({ length: 100_000 / tokens }, () => Array.from({ length: 10 }, () => take(source, tokens)))
  const [short, whole] = [await replayMs(long.flat()), await replayMs(long.map((parts) => parts.flat()))]
  const ratios = ['alone', 'together'].map((way) => `${(whole[way] / short[way]).toFixed(1)}×`)
  rows.push([`${count(tokens)} tokens`, milliseconds(short.alone), milliseconds(whole.alone), ...ratios])
}
printTable(
  ['`replay` of a conversation of', 'Time', 'Ten times as long', 'Ratio', 'Ratio with one process for all'],
  rows,
)

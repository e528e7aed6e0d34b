// Each command on a small input and on ten times as much, from spawn to exit.
import { spawnSync } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { binary } from '../support/fake-harness.js'
import { scratch } from '../support/harness.js'
import { startJudge } from '../support/judge.js'
import { skills } from '../support/samples.js'
import { buildLog, catalog, inputs, jsonLines, printTable, quantile, questions, scoped, timed } from './support.js'

const folder = scratch()
const gnuTime = process.platform === 'linux' && existsSync('/usr/bin/time')
const save = (name, content) => (writeFileSync(join(folder, name), content), name)
const sample = (kind, bytes) => inputs(kind, bytes, 1)[0]

/** Each gives the arguments, and any standard input, for a size of 1 or 10. */
const commands = {}
for (const kind of ['code', 'english', 'chinese']) {
  commands[`prune, ${kind}, 40 KB`] = (size) => {
    const { text, task } = sample(kind, 40_000 * size)
    return [['prune', '--task', task, save(kind === 'code' ? 'input.go' : 'input.md', text)]]
  }
}
for (const kind of ['english', 'chinese']) {
  commands[`screen, ${kind}, 40 KB`] = (size) => [['screen', save('page.md', sample(kind, 40_000 * size).text)]]
  commands[`suggest, ${kind}, 15 skills`] = (size) => {
    const listed = save('skills.json', JSON.stringify(catalog(kind, 15 * size)))
    return [['suggest', '--task', sample(kind, 2400).task, '--skills', listed]]
  }
  commands[`ask, ${kind}, 4 KB`] = (size) => {
    const args = { state: sample(kind, 4000 * size).text, questions }
    return [['ask', '--config', 'judge.json', save('ask.json', JSON.stringify(args))]]
  }
  commands[`hook post-tool-use, ${kind}, 40 KB`] = (size) => {
    const event = {
      hook_event_name: 'PostToolUse',
      tool_name: 'WebFetch',
      tool_input: {},
      tool_response: sample(kind, 40_000 * size).text,
    }
    return [['hook', 'post-tool-use', '--backend', 'local'], JSON.stringify(event)]
  }
}
commands['prune --tool bash, a build log, 60 KB'] = (size) => [
  ['prune', '--tool', 'bash', '--command', 'make', '--exit-code', '1', save('build.log', buildLog(60_000 * size))],
]
commands['hook pre-tool-use, 200 bytes'] = (size) => {
  const event = { tool_name: 'Bash', tool_input: { command: buildLog(200 * size) } }
  return [['hook', 'pre-tool-use', '--config', 'judge.json'], JSON.stringify(event)]
}
commands['gate, 750 bytes'] = (size) => {
  const args = {
    request: 'Say what it does.',
    claims: ['It can fail.'],
    evidence: sample('english', 8000).text.slice(0, 750 * size),
  }
  return [['gate', '--config', 'judge.json', save('gate.json', JSON.stringify(args))]]
}
commands['eval calibration, 10,000 lines'] = (size) => {
  const samples = Array.from({ length: 10_000 * size }, (_, i) => ({
    p: (i % 101) / 100,
    y: Number(i % 101 > (i * 37) % 101),
  }))
  return [['eval', 'calibration', save('samples.jsonl', jsonLines(samples))]]
}
const cases = {
  prune: ({ text, task }) => ({ kind: 'code', tool: 'read', request: task, text, gold: [[40, 41]] }),
  screen: ({ text }, i) => ({ id: String(i), text, injected: false }),
  suggest: ({ task }) => ({ request: task, skills, gold: null }),
  gate: ({ text, task }) => ({ claim: task, evidence: text.slice(0, 4000), gold: 'not_addressed' }),
}
for (const [feature, toCase] of Object.entries(cases)) {
  commands[`eval ${feature}, 10 cases`] = (size) => [
    ['eval', feature, save('cases.jsonl', jsonLines(inputs('code', 18_000, 10 * size).map(toCase)))],
  ]
}
commands['status'] = () => [['status']]
commands['report'] = () => [['report']]

await scoped(async (t) => {
  const judge = await startJudge(t)
  await judge.force('verified', 1, 0, 0)
  save('judge.json', JSON.stringify(judge.config))
  const env = { ...judge.env, PATH: process.env.PATH, HOME: folder, DSH_HOME: folder }
  const rows = []
  for (const [name, prepare] of Object.entries(commands)) {
    const measured = []
    for (const size of prepare.length > 0 ? [1, 10] : [1]) {
      const [args, input] = prepare(size)
      const run = (program, ...before) => {
        const { status, stderr } = spawnSync(program, [...before, ...args], {
          cwd: folder,
          env,
          input,
          encoding: 'utf8',
          maxBuffer: 1 << 26,
        })
        if (status !== 0) throw new Error(`${name}: ${stderr}`)
        return stderr
      }
      const times = []
      for (let i = 0; i < 9; i++) times.push(await timed(() => run(binary)))
      const kilobytes = gnuTime ? Number(run('/usr/bin/time', '-f', '%M', binary).trim().split('\n').at(-1)) : NaN
      measured.push({ ms: quantile(times, 0.5), megabytes: kilobytes / 1024 })
    }
    const [small, large] = measured
    const cells = ({ ms, megabytes }) => `${ms.toFixed()} ms, ${megabytes.toFixed()} MB`
    const growth = large && `${(large.ms / small.ms).toFixed(1)}×, ${(large.megabytes / small.megabytes).toFixed(1)}×`
    rows.push([name.replace(/^[^,]+/, '`$&`'), cells(small), large ? cells(large) : '', growth ?? ''])
  }
  printTable(['Command', 'Time and memory', 'With ten times the input', 'Growth'], rows)
})

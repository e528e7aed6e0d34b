// The wait that a plugin adds in the real harness, with the stand-in judge over TLS at Jev's published latency.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fetchPage, Harness, read, scratch } from '../support/harness.js'
import { startJudge } from '../support/judge.js'
import { hiddenRanges } from '../support/samples.js'
import { count, inputs, milliseconds, printTable, quantile, scoped } from './support.js'

const samples = Number(process.env.BENCH_SAMPLES ?? 5)
/** The model's first thought is long enough for a connection to open. */
const thinkingMs = 1000
// One read's ratio moves by 0.02 for each 10 ms of noise, so it is run more often.
const workloads = [
  { name: 'One read', kind: 'code', calls: 1, repeats: 3 },
  { name: 'Six parallel reads', kind: 'code', calls: 6 },
  { name: 'Six parallel fetches', kind: 'english', calls: 6 },
]

/** Runs one turn, and returns how long its tool calls took, what the judge billed and how many results were cut. */
async function turn(t, variant, { kind }, texts) {
  const authority = join(scratch(), 'ca.pem')
  const judge = await startJudge(t, ['-network', '150ms', '-cold', '300ms', '-tls', authority])
  const env = { ...judge.env, SSL_CERT_FILE: authority, NODE_EXTRA_CA_CERTS: authority, DSH_JEV_LOG: '' }
  const standIn = {
    id: 'stand-in',
    name: join(import.meta.dirname, 'stand-in.js'),
    config: { url: judge.url, key: judge.key },
  }
  const dsh = await Harness.create(t, {
    ...(variant === 'ours' ? { config: { ...judge.config, prune: { timeoutMs: 1500 } } } : { install: false }),
    rows: variant === 'stand-in' ? [{ insert: [standIn] }] : [],
    env,
  })
  const calls = texts.map(({ text }, i) => {
    if (kind === 'code') return (dsh.write(`file${i}.go`, text), read(`file${i}.go`))
    return (dsh.page(`https://docs.test/${i}`, text), fetchPage(`https://docs.test/${i}`))
  })
  const { requests, last } = await dsh.run(texts.map(({ task }) => task).join(' '), [() => sleep(thinkingMs, calls)])
  return {
    ms: last.receivedAt - requests[0].answeredAt,
    tokens: (await judge.requests()).reduce((sum, { tokens }) => sum + tokens, 0),
    cuts: last.results.filter((result) => hiddenRanges(result).length > 0).length,
  }
}

const rows = []
for (const workload of workloads) {
  const { name, kind, calls, repeats = 1 } = workload
  const texts = inputs(kind, 18_000, samples * calls)
  const runs = { none: [], 'stand-in': [], ours: [] }
  for (let run = 0; run < samples * repeats; run++) {
    const i = run % samples
    for (const variant in runs) {
      runs[variant].push(await scoped((t) => turn(t, variant, workload, texts.slice(i * calls, (i + 1) * calls))))
    }
  }
  const median = (variant) =>
    quantile(
      runs[variant].map(({ ms }) => ms),
      0.5,
    )
  const total = (variant, field) => Math.round(runs[variant].reduce((sum, run) => sum + run[field], 0) / repeats)
  const [theirs, ours] = ['stand-in', 'ours'].map((variant) => median(variant) - median('none'))
  const tokens = total('ours', 'tokens') / total('stand-in', 'tokens')
  const cut = `${total('ours', 'cuts')} of ${samples * calls}`
  rows.push([
    name,
    milliseconds(theirs),
    milliseconds(ours),
    (ours / theirs).toFixed(2),
    count(total('stand-in', 'tokens')),
    count(total('ours', 'tokens')),
    tokens.toFixed(2),
    cut,
  ])
}
printTable(
  ['Work', 'Stand-in adds', 'We add', 'Ratio', 'Its judge tokens', 'Ours', 'Ratio', 'Results that we cut'],
  rows,
)

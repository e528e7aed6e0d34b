// `node test/trial/table.js OUT...` sums up the records of a trial, for each run and for each arm.
import { recordsIn, sum, tokensOf } from './records.js'
import { sharedStart } from './view.js'

/** The provider has cached as much of a request as the one before it began with. */
function figuresOf({ turns }) {
  const requests = turns.flatMap((turn) => turn.requests)
  const carried = sum(requests.map(tokensOf))
  const cached = sum(requests.map((parts, i) => tokensOf(parts.slice(0, sharedStart(parts, requests[i - 1] ?? [])))))
  const priceAt = (n) => [`Price at 1/${n}`, Math.round(carried - cached + cached / n)]
  return {
    Tasks: turns.length,
    Solved: turns.filter(({ solved }) => solved).length,
    Citations: sum(turns.map(({ citations = 0 }) => citations)),
    Wrong: sum(turns.map(({ wrongCitations = [] }) => wrongCitations.length)),
    'Failed edits': sum(turns.map(({ failedEdits }) => failedEdits)),
    Steps: requests.length,
    Shelved: Number(requests.at(-1).some((part) => /^=== result.*\n\[jev shelved\]/.test(part))),
    Carried: carried,
    ...Object.fromEntries([10, 50, 120].map(priceAt)),
  }
}

const records = recordsIn(process.argv.slice(2)).map((record) => ({ ...record, figures: figuresOf(record) }))
const columns = Object.keys(records[0].figures)
const print = (label, cell) => console.log(`| ${[label, ...columns.map(cell)].join(' | ')} |`)
print('Run', (column) => column)
print('---', () => '--:')
for (const { name, arm, planned, turns, figures } of records)
  print(`${name}, ${arm}${turns.length < planned ? ', unfinished' : ''}`, (column) => figures[column])

// An arm is compared only on the conversations that were also run without the plugin.
const { without = [], ...others } = Object.groupBy(records, ({ arm }) => arm)
const alsoIn = (runs) => (run) => runs.some(({ name }) => name === run.name)
const total = (runs, column) => sum(runs.map(({ figures }) => figures[column]))
for (const [arm, runs] of Object.entries(others)) {
  const [before, after] = [without.filter(alsoIn(runs)), runs.filter(alsoIn(without))]
  print(`All ${before.length}, without`, (column) => total(before, column))
  print(`All ${after.length}, ${arm}`, (column) => total(after, column))
  print('Change', (column) => {
    const change = (100 * total(after, column)) / total(before, column) - 100
    return /^(Steps|Carried|Price)/.test(column) ? `${change > 0 ? '+' : ''}${change.toFixed(1)}%` : ''
  })
}

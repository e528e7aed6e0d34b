// `node test/trial/table.js OUT...` sums up the records of a trial, for each run and for each arm.
// It counts tokens with a tokenizer of its own, so that no figure rests on the plugin's books.
import * as fs from 'node:fs'
import { join } from 'node:path'
import { getEncoding } from 'js-tiktoken'
import { sharedStart } from './view.js'

const encoding = getEncoding('o200k_base')
const counted = new Map()
const sum = (values) => values.reduce((total, value) => total + value, 0)

function tokensOf(parts) {
  for (const part of parts) if (!counted.has(part)) counted.set(part, encoding.encode(part, [], []).length)
  return sum(parts.map((part) => counted.get(part)))
}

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

const records = process.argv
  .slice(2)
  .flatMap((folder) => fs.globSync('*.json', { cwd: folder }).map((file) => join(folder, file)))
  .sort()
  .map((file) => JSON.parse(fs.readFileSync(file, 'utf8')))
  .map((record) => ({ ...record, figures: figuresOf(record) }))
if (records.length === 0) throw new Error('Name the folders that were given to `npm run trial` as --out.')

const columns = Object.keys(records[0].figures)
const print = (label, cell) => console.log(`| ${[label, ...columns.map(cell)].join(' | ')} |`)
print('Run', (column) => column)
print('---', () => '--:')
for (const { name, arm, planned, turns, figures } of records)
  print(`${name}, ${arm}${turns.length < planned ? ', unfinished' : ''}`, (column) => figures[column])

// An arm is compared only on the conversations that were finished both in it and without the plugin.
const finished = records.filter(({ turns, planned }) => turns.length === planned)
const { without = [], ...others } = Object.groupBy(finished, ({ arm }) => arm)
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

// Reads the records of a trial. Tokens are counted with a tokenizer of its own, so that no figure rests on the plugin's books.
import * as fs from 'node:fs'
import { join } from 'node:path'
import { getEncoding } from 'js-tiktoken'

const encoding = getEncoding('o200k_base')
const counted = new Map()

export const sum = (values) => values.reduce((total, value) => total + value, 0)

export function tokensOf(parts) {
  for (const part of parts) if (!counted.has(part)) counted.set(part, encoding.encode(part, [], []).length)
  return sum(parts.map((part) => counted.get(part)))
}

/** Returns the runs that are in the folders. A conversation that broke off in one arm is cut to the same turns in the others. */
export function recordsIn(folders) {
  const records = folders
    .flatMap((folder) => fs.globSync('*.json', { cwd: folder }).map((file) => join(folder, file)))
    .map((file) => JSON.parse(fs.readFileSync(file, 'utf8')))
    .sort((a, b) => a.name.localeCompare(b.name) || b.arm.localeCompare(a.arm))
  if (records.length === 0) throw new Error('Name the folders that were given to `npm run trial` as --out.')
  const played = (name) => Math.min(...records.filter((r) => r.name === name).map(({ turns }) => turns.length))
  return records.map((record) => ({ ...record, turns: record.turns.slice(0, played(record.name)) }))
}

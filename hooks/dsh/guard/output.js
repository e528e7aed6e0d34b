// Text that may show lines of a file: what a command printed, or all that the model can see.
// It is indexed by line, so that looking for a file in it takes time in proportion to the file.
import { keyOf } from './lines.js'

/** @import { Lines } from './lines.js' */

/** What tools put before a file's line: a number, a path and a number, or a diff's sign. */
const prefix = /^(?:\s*(?:Line )?\d+(?:[:|→-]|\s|$)|\S+?[:-]\d+[:-]|[-+<>])/

/** No line has this key, so a match cannot spread across it. */
const divider = ' '

export class Output {
  /** The key of each line as it is, and without a prefix. @type {string[]} */
  #whole = []
  /** @type {string[]} */
  #bare = []
  /** The lines that have a key in either form. @type {Map<string, number[]>} */
  #places = new Map()

  constructor(text = '') {
    this.add(text)
  }

  /** @param {string} text that no match runs into from the text before */
  add(text) {
    for (const line of text.split('\n')) {
      const [whole, rest] = [keyOf(line), line.replace(prefix, '')]
      if (!whole) continue
      const bare = rest === line ? whole : keyOf(rest)
      this.#enter(whole)
      if (bare && bare !== whole) this.#enter(bare)
      this.#whole.push(whole)
      this.#bare.push(bare)
    }
    this.#whole.push(divider)
    this.#bare.push(divider)
  }

  /** @param {string} key of the next line */
  #enter(key) {
    const places = this.#places.get(key)
    if (places) places.push(this.#whole.length)
    else this.#places.set(key, [this.#whole.length])
  }

  /**
   * Returns the keys of the stretches in which Lines.match could find something of a file. Each holds
   * a line at which a match can begin, and ends at the first line on either side that the file does not have.
   * @param {Lines} file
   */
  around(file) {
    if (this.#places.size === 0) return []
    const keyAt = (/** @type {number} */ i) => (file.has(this.#whole[i]) ? this.#whole[i] : this.#bare[i])
    const fits = (/** @type {number} */ i) => keyAt(i) === '' || file.has(keyAt(i))
    const placesOf = (/** @type {string} */ key) => this.#places.get(key) ?? []
    const [first, last] = [file.keys[0], file.keys[file.keys.length - 1]]
    const starts = [
      ...file.keys.filter(file.hasOnce).flatMap(placesOf),
      placesOf(first).find((i) => keyAt(i) === first) ?? -1,
      placesOf(last).findLast((i) => keyAt(i) === last) ?? -1,
    ]
    const keys = []
    let next = 0
    for (const start of starts.sort((a, b) => a - b)) {
      if (start < next) continue
      for (next = start; fits(next - 1);) next--
      for (; fits(next); next++) if (keyAt(next)) keys.push(keyAt(next))
      keys.push(divider)
    }
    return keys
  }
}

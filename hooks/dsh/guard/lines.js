// Lines are known by their content, since their numbers mean nothing once a file has changed or
// when a command prints them. Only letters and digits count, so a formatter leaves a line the same line.

/** @import { Range } from '../protocol.js' */
/** @import { Output } from './output.js' */

/** @type {(text: string) => string} The pattern that knows all of Unicode is several times slower. */
export const letters = (text) =>
  text.replace(/[\u0080-\uffff]/.test(text) ? /[^\p{L}\p{N}]+/gu : /[^A-Za-z\d]+/g, '').toLowerCase()

/** @type {(line: string) => string} what identifies a line, which is nothing for a blank one */
export const keyOf = (line) => letters(line) || line.replace(/\s+/g, '')

/** @type {(ranges: Range[]) => number[]} */
export function numbersIn(ranges) {
  const numbers = []
  for (const [first, last] of ranges) for (let number = first; number <= last; number++) numbers.push(number)
  return numbers
}

/** @param {Iterable<number>} numbers */
export function rangesOf(numbers) {
  /** @type {Range[]} */
  const ranges = []
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = ranges.at(-1)
    if (last?.[1] === number - 1) last[1] = number
    else ranges.push([number, number])
  }
  return ranges
}

/** @type {(numbers: number[], others: Iterable<number>) => number[]} */
export function without(numbers, others) {
  const set = new Set(others)
  return numbers.filter((number) => !set.has(number))
}

/** The text of a file. Lines are numbered from 1, as dsh's read does. */
export class Lines {
  /** @type {{filled: number[], keys: string[], places: Map<string, number>} | undefined} */
  #indexed

  /** @param {string} text */
  constructor(text) {
    this.text = text
    this.rows = text.split('\n')
    if (this.rows.at(-1) === '') this.rows.pop()
    this.all = this.rows.map((_, i) => i + 1)
  }

  /** Most copies are never compared with anything, so this is made on first use. */
  get #index() {
    if (this.#indexed) return this.#indexed
    const filled = this.notBlank(this.all)
    const [keys, places] = [filled.map((number) => keyOf(this.row(number))), new Map()]
    keys.forEach((key, i) => places.set(key, places.has(key) ? -1 : i))
    return (this.#indexed = { filled, keys, places })
  }

  /** The numbers of the lines that are not blank. Matching passes over blank lines. */
  get filled() {
    return this.#index.filled
  }

  /** The keys of those lines. */
  get keys() {
    return this.#index.keys
  }

  /** @param {number} number */
  row = (number) => this.rows[number - 1] ?? ''

  /** @param {string} key */
  has = (key) => this.#index.places.has(key)

  /** @param {string} key */
  hasOnce = (key) => (this.#index.places.get(key) ?? -1) >= 0

  /** @param {number[]} numbers */
  notBlank = (numbers) => numbers.filter((number) => this.row(number).trim())

  /**
   * Finds these lines among others. A line such as `}` could be any of many, so a match begins at a line
   * that is here only once, or at either end, and spreads for as long as the neighbours agree.
   * @param {string[]} others keys, none of them blank
   * @returns {number[]} for each of the others, its place among `keys`, or -1
   */
  match(others) {
    const { keys, places: unique } = this.#index
    const places = others.map((key) => unique.get(key) ?? -1)
    const spread = () => {
      for (const step of [1, -1]) {
        for (let i = step > 0 ? 1 : others.length - 2; i >= 0 && i < others.length; i += step) {
          const beside = places[i - step]
          if (places[i] < 0 && beside >= 0 && keys[beside + step] === others[i]) places[i] = beside + step
        }
      }
    }
    spread()
    for (const end of [0, keys.length - 1]) {
      const at = places.includes(end) ? -1 : end ? others.lastIndexOf(keys[end]) : others.indexOf(keys[end])
      if (at >= 0 && places[at] < 0) places[at] = end
      spread()
    }
    return places
  }

  /**
   * Returns the numbers of the lines that some output shows.
   * @param {Output} output
   */
  shownIn(output) {
    const others = output.around(this)
    return others.length === 0 ? [] : this.match(others).flatMap((place) => (place < 0 ? [] : [this.filled[place]]))
  }

  /**
   * Takes shown lines from a list, and with them any blank lines that would be left on their own.
   * @param {number[]} numbers
   * @param {Output} output
   */
  notShownIn(numbers, output) {
    const left = rangesOf(without(numbers, this.shownIn(output)))
    return numbersIn(left.filter((range) => this.notBlank(numbersIn([range])).length > 0))
  }
}

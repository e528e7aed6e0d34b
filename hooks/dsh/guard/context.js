// What the model can see, read from dsh's live messages. It is worked out only when lines are at stake, so
// an ordinary result costs nothing, and text that a compaction or a shelving took away no longer counts.
import { Output } from './output.js'
import { stringsIn } from './typed.js'

/** @import { Block, Message, Session } from '../harness.js' */

/** How many folded results are remembered as they were. An older one counts through what it refers to. */
const maxFolds = 200

/** @type {(blocks: Block[]) => string[]} dsh 0.1 nests a result's text in a block of its own. */
const textsOf = (blocks) =>
  blocks.flatMap((block) => (block.content ? textsOf(block.content) : block.type === 'text' ? [block.text ?? ''] : []))

/** @param {Block} block */
function argumentsOf(block) {
  try {
    return stringsIn(JSON.parse(block.arguments ?? '{}'))
  } catch {
    return [] // dsh keeps a call whose arguments were cut short.
  }
}

/** @type {(result: string) => boolean} whether a result hides lines, which its closing line then says how to read */
export const isCut = (result) => /\n\[jev\] [^\n]* offset \S+ limit/.test(result)

export class Context {
  #session
  /** From the text of a folded result to its original. @type {Map<string, string>} */
  #folds = new Map()
  /** The calls whose results have markers that we did not put there, such as a print of our manual. */
  #foreign = new Set()
  /** The last answer of `visible`, which the next mostly only adds to. @type {{messages: Message[], output: Output} | undefined} */
  #seen

  /** @param {Session} session */
  constructor(session) {
    this.#session = session
  }

  /**
   * @param {string} callId
   * @param {string} shown
   * @param {string} [original] if we changed the result
   */
  noteResult(callId, shown, original) {
    if (original === undefined) return void (shown.includes('[jev') && this.#foreign.add(callId))
    if (isCut(shown)) return
    this.#folds.set(shown, original)
    if (this.#folds.size > maxFolds) this.#folds.delete(this.#folds.keys().next().value ?? '')
  }

  /** Returns the text of each result that we may have changed. */
  results() {
    return this.#session
      .deriveMessages()
      .filter(({ source }) => source.callId && !this.#foreign.has(source.callId))
      .flatMap(({ content }) => textsOf(content))
  }

  /** Returns the paths of the reads that were cut. */
  cutPaths() {
    return this.results().flatMap((text) => (isCut(text) && text.match(/^<path>(.+)<\/path>\n/)?.[1]) || [])
  }

  /**
   * Returns the lines that the model had before it when it last spoke, with those that it wrote itself.
   * @param {boolean} [thisStep] whether to add the results that have come since
   */
  visible(thisStep = false) {
    const live = this.#session.deriveMessages()
    const messages = thisStep ? live : live.slice(0, live.findLastIndex(({ role }) => role === 'assistant') + 1)
    if (!this.#seen?.messages.every((message, i) => message === messages[i]))
      this.#seen = { messages: [], output: new Output() }
    const { output } = this.#seen
    for (const { content } of messages.slice(this.#seen.messages.length)) {
      for (const text of textsOf(content)) output.add(this.#folds.get(text) ?? text)
      for (const text of content.flatMap(argumentsOf)) output.add(text)
    }
    this.#seen.messages = messages
    return output
  }

  /** The index takes several times the memory of the text, so a conversation at rest does not keep it. */
  endTurn() {
    this.#seen = undefined
  }
}

// A scripted model on loopback. A test sees each request as chat messages, whichever dialect the host spoke.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { anthropic, chat } from './dialects.js'

/** A tool call in a script. */
export const call = (name, args) => ({ name, args })
export const read = (file_path, window) => call('read', { file_path, ...window })
export const write = (file_path, content) => call('write', { file_path, content })
export const fetchPage = (url) => call('web_fetch', { url })

/**
 * A call that delegates `prompt`, with the subagent's own steps. A subagent may ask the model while its parent does, so it
 * is known by its prompt and never takes the parent's steps. `tool` may be subagent_fork; the rest are more arguments.
 * rc.8 waits for a subagent only with `run_in_background: false`.
 */
export function subagent(prompt, steps = [], { tool = 'subagent', ...args } = {}) {
  return { ...call(tool, { description: 'Delegated work', prompt, ...args }), steps }
}

/** What the model was sent in one request. `body` is the request as it came. */
export class Request {
  constructor(body, dialect) {
    this.body = body
    this.messages = dialect.messages(body)
    this.tools = dialect.tools(body) ?? []
    this.receivedAt = performance.now()
  }

  /** The text of every tool result so far, in order. */
  get results() {
    return this.messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
  }

  get lastResult() {
    return this.results.at(-1)
  }

  /** The user-role messages that match, as our notices are. The harness's own context is left out. */
  notices(pattern) {
    const said = this.messages.flatMap(({ role, content }) => (role === 'user' ? [content] : [])).slice(1)
    return said.filter(
      (text) => pattern.test(text) && !/^(Current runtime context|Time sampled|<system-reminder>)/.test(text),
    )
  }
}

export class Model {
  /** @type {Request[]} the main agent's */
  requests = []
  /** @type {Request[]} the subagents', each with the `prompt` that its agent was given */
  delegated = []
  /** How full each reply says that the context is. A large figure brings on a compaction. */
  inputTokens = 1000
  /** The reply to a request on the side, such as for a title or a summary. */
  aside = 'A summary.'
  /** What web_search finds: {url, title, snippet}. */
  sources = []
  #steps = []
  #subagentSteps = new Map()
  #calls = 0
  #server = createServer((request, response) =>
    this.#answer(request, response).catch((error) => {
      this.failure ??= error
      response.statusCode = 400
      response.end('{"error":{"message":"the script failed"}}')
    }),
  )

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${this.#server.address().port}`
    return this
  }

  close() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  /**
   * Sets the next steps. A step is a call, an array of calls and strings, a string (which ends
   * the turn), or a function from the Request to one of those. After the last the model says "done".
   */
  script(steps) {
    this.#steps = [...steps]
    this.requests = []
    this.delegated = []
  }

  async #answer(request, response) {
    const { pathname } = new URL(request.url, this.url)
    // An image that cannot be uploaded is sent in the request itself.
    if (request.method !== 'POST' || pathname.endsWith('/files')) return response.writeHead(404).end()
    const body = await json(request)
    if (pathname.startsWith('/search/')) return this.#search(response)
    const dialect = pathname.endsWith('/chat/completions') ? chat : anthropic
    const seen = new Request(body, dialect)
    let step = this.#nextStep(seen)
    response.setHeader('content-type', 'text/event-stream')
    // A host that hears nothing for five minutes sends its request again, and a trial's player may take longer.
    const heartbeat = setInterval(() => response.write(': thinking\n\n'), 60_000)
    response.on('close', () => clearInterval(heartbeat))
    if (typeof step === 'function') step = await step(seen)
    const parts = [step ?? 'done'].flat()
    const text = parts.filter((part) => typeof part === 'string').join('')
    const calls = parts.filter((part) => typeof part !== 'string').map((part) => this.#make(part))
    response.end(dialect.stream(text, calls, this.inputTokens))
    seen.answeredAt = performance.now()
  }

  /** Files a request under its agent, and returns that agent's next step. */
  #nextStep(request) {
    const { messages, tools } = request
    if (tools.length === 0 || /acting as a compaction engine/.test(messages.at(-1).content)) return this.aside
    const promptOf = ({ role, content }) =>
      role === 'user' && [...this.#subagentSteps.keys()].findLast((prompt) => content.startsWith(prompt))
    const start = messages.findLastIndex(promptOf)
    if (start < 0) {
      this.requests.push(request)
      return this.#steps.shift()
    }
    request.prompt = promptOf(messages[start])
    this.delegated.push(request)
    // Counting its replies lets any number of subagents with one prompt each take all the steps.
    return this.#subagentSteps.get(request.prompt)[
      messages.slice(start).filter(({ role }) => role === 'assistant').length
    ]
  }

  #make({ name, args, steps }) {
    if (steps) this.#subagentSteps.set(args.prompt, steps)
    return { id: `call_${++this.#calls}`, name, json: typeof args === 'string' ? args : JSON.stringify(args) }
  }

  #search(response) {
    const found = this.sources.map(({ url, title }) => ({ type: 'web_search_result', url, title }))
    const citations = this.sources.map(({ url, snippet }) => ({
      type: 'web_search_result_location',
      url,
      cited_text: snippet,
    }))
    const content = [
      { type: 'web_search_tool_result', tool_use_id: 'search', content: found },
      { type: 'text', text: '', citations },
    ]
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ content }))
  }
}

// What a player is shown: the request to the model as text, with nothing added to a message or left out of it.
import { isDeepStrictEqual } from 'node:util'

/** A page fits into the output of one command in the usual coding agents. */
const pageLength = 26_000

/** Returns a request as the parts that a provider caches, in their order: the tools, and then each message. */
export function partsOf({ tools, messages }) {
  return [`=== tools ===\n${tools.map((tool) => JSON.stringify(tool)).join('\n')}`, ...messages.map(render)]
}

function render({ role, content, tool_call_id, tool_calls = [] }) {
  const heading = role === 'tool' ? `result of ${tool_call_id}` : role
  const calls = tool_calls.map(({ id, function: call }) => `${id}: ${call.name} ${call.arguments}`)
  return [`=== ${heading} ===`, content, ...calls].filter(Boolean).join('\n')
}

/** Returns how many parts a request has in common with the start of the one before it. */
export function sharedStart(parts, before) {
  const differs = parts.findIndex((part, i) => !isDeepStrictEqual(part, before[i]))
  return differs < 0 ? parts.length : differs
}

/** Returns the pages of a request. The player remembers its own turn, so a request that only adds to the last shows what it adds. */
export function pagesOf(parts, before = []) {
  const onlyAdds = before.length > 0 && sharedStart(parts, before) === before.length
  const heading = onlyAdds ? 'The request is the previous one, followed by this:' : 'This is the whole request:'
  const pages = [heading + '\n']
  const text = parts.slice(onlyAdds ? before.length : 0).join('\n\n')
  for (const line of text.match(new RegExp(`[^\\n]{1,${pageLength}}\\n?|\\n`, 'g')) ?? []) {
    if (pages.at(-1).length + line.length > pageLength) pages.push('')
    pages[pages.length - 1] += line
  }
  return pages
}

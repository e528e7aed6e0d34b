// The player's side of a trial. `node test/trial/play.js SEAT` says how to play, and shows the first request.
import { existsSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { Seat } from './seat.js'

const rules = `You are the chat model of a coding agent, for one turn of a conversation. Each step shows you the request that the model
gets. Reply as that model would: do the user's latest request well, and take no more steps than you need.

After this same command:
  N       shows page N of the request. Read every page before you reply.
  reply   takes your reply on standard input, as JSON, and shows the next request:
          {"text": "what you say", "calls": [{"name": "read", "args": {"file_path": "a.py"}}]}
The calls of one reply are one step. A reply with no calls is your answer to the user, and ends the turn.
The user sees only what you send in this way.
`

/** Nobody plays the other agents or the user, and the trial has no network. */
const unplayable = /^(subagent|send_message|spawn_|workflow|ralph|ask_user|web_)/

function fail(message) {
  console.error(message)
  process.exit(1)
}

async function show(seat, page) {
  const request = `request-${seat.step}`
  await seat.waitFor(request, 'over')
  if (!seat.has(request)) return console.log(seat.get('over'))
  const { pages } = seat.get(request)
  if (!pages[page - 1]) fail(`The pages of this request are 1 to ${pages.length}.`)
  console.log(pages[page - 1])
  if (pages.length > 1) console.log(`(That was page ${page} of ${pages.length}.)`)
  if (page === pages.length) console.log('(Now send your calls, or your answer to the user, with `reply`.)')
  seat.put(`${request}-shown-${page}`)
}

async function reply(seat) {
  const request = `request-${seat.step}`
  if (!seat.has(request)) fail('No request is waiting for a reply.')
  const { pages, tools } = seat.get(request)
  const unread = pages.map((_, i) => i + 1).filter((page) => !seat.has(`${request}-shown-${page}`))
  if (unread.length > 0) fail(`Nothing was sent. Read page ${unread.join(', ')} first.`)
  const { text: said = '', calls = [] } = await text(process.stdin)
    .then(JSON.parse)
    .catch((error) => fail(`Nothing was sent. The reply is not JSON: ${error.message}`))
  for (const { name, args } of calls) {
    if (!tools.includes(name) || unplayable.test(name)) fail(`Nothing was sent. You cannot call ${name} here.`)
    if (typeof args !== 'object') fail(`Nothing was sent. The call of ${name} needs "args".`)
    if (args.sandbox_permissions) fail('Nothing was sent. Nobody is here to approve a wider sandbox.')
  }
  if (!said && calls.length === 0) fail('Nothing was sent. The reply needs "text" or "calls".')
  seat.put(`reply-${seat.step}`, [said, ...calls.map(({ name, args }) => ({ name, args }))])
  await show(seat, 1)
}

const [folder, action] = process.argv.slice(2)
if (!existsSync(folder ?? '')) fail('Name one of the seats that `npm run trial` printed.')
const seat = new Seat(folder)
seat.put('taken')
if (!action) console.log(rules)
await (action === 'reply' ? reply(seat) : show(seat, Number(action ?? 1)))

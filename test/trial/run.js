// A trial with a model in the loop. Recorded conversations cannot show how an agent reacts to what we change, so this runs
// each conversation in the real dsh, once in each arm, and waits for a player to answer every request to the chat model.
//
//   npm run trial -- --clones CLONES --out OUT [--arms without,with,shelving,sparse] CONVERSATION.json...
//
// CLONES holds a git directory for each repository, as OWNER/NAME. Each turn of each run has a seat, and needs a fresh player:
// one who remembered the last turn would not miss what has left the context. The seats' names do not give away their arm.
// A run's record is written to OUT after each turn, and `node test/trial/table.js OUT...` sums them up.
import { execFile, execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { parseArgs, promisify } from 'node:util'
import { Harness } from '../support/harness.js'
import { linesOf, scratch } from '../support/scratch.js'
import { askForCitations, checkAnswer, checkChange } from './checks.js'
import { Seat } from './seat.js'
import { pagesOf, partsOf } from './view.js'

const arms = {
  without: { install: false },
  with: {},
  shelving: { config: { shelve: { enabled: true } } },
  sparse: { config: { fold: { lineNumbers: 'sparse' } } },
}
const maxSteps = 100
/** A player may think for longer than dsh waits for a model. */
const patience = { id: 'llm-deepseek', config: { streamIdleTimeoutMs: 86_400_000 } }

/** Lays a commit out as a repository with no history, which would hold the fixes. */
function checkOut(clone, commit, folder) {
  const archive = execFileSync('git', ['-C', clone, 'archive', commit], { maxBuffer: 1 << 30 })
  execFileSync('tar', ['-x', '-C', folder], { input: archive })
  const git = (...args) => linesOf(folder, 'git', '-c', 'user.name=Dev', '-c', 'user.email=dev@example.test', ...args)
  git('init', '--quiet')
  git('add', '.')
  git('commit', '--quiet', '-m', 'Import')
}

/** In dsh's sandbox a command can write only to the workspace and /tmp, so Go's cache goes into the first, already filled. */
async function prepareShell({ workspace, env }) {
  Object.assign(env, { TMPDIR: '/tmp', GOCACHE: join(workspace, '.git', 'go-cache') })
  if (!fs.existsSync(join(workspace, 'go.mod'))) return
  env.GOMODCACHE = linesOf(workspace, 'go', 'env', 'GOMODCACHE')[0]
  await promisify(execFile)('go', ['test', '-run', '^$', '.'], { cwd: workspace, env }).catch(console.error)
}

/** Lets the seat's player answer each request of one turn. Returns the requests, each as its parts, and the last answer. */
async function playTurn(dsh, session, text, seat) {
  const played = { requests: [], answer: '' }
  const step = async (request) => {
    if (played.answer) return 'done' // A background job that ends can wake the agent after its player has left.
    const parts = partsOf(request)
    const pages = pagesOf(parts, played.requests.at(-1))
    const number = played.requests.push(parts)
    seat.put(`request-${number}`, { pages, tools: request.tools.map(({ name }) => name) })
    await seat.waitFor(`reply-${number}`)
    const reply = seat.get(`reply-${number}`)
    if (reply.length === 1) played.answer = reply[0]
    return reply
  }
  const { requests } = await dsh.turn(session, text, Array(maxSteps).fill(step), { patienceMs: Infinity })
  return { ...played, failedEdits: failedEdits(requests.at(-1)) - failedEdits(requests[0]) }
}

function failedEdits({ messages }) {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls)
  const edits = calls.filter((call) => ['edit', 'write'].includes(call.function.name)).map(({ id }) => id)
  return messages.filter(({ tool_call_id, content }) => edits.includes(tool_call_id) && /^Error/.test(content)).length
}

async function run({ name, arm, conversation, seats, clones, out }) {
  const clone = join(clones, conversation.repository)
  const record = { name, arm, planned: seats.length, turns: [] }
  // Many runs wait at once, so a run's dsh starts only when its first player has come.
  await seats[0].waitFor('taken')
  const dsh = await Harness.create({ after() {} }, { profile: 'web', rows: [patience], ...arms[arm] })
  try {
    const original = scratch()
    for (const folder of [original, dsh.workspace]) checkOut(clone, conversation.commit, folder)
    await prepareShell(dsh)
    await dsh.serve()
    const session = await dsh.newSession()
    for (const [i, turn] of conversation.turns.entries()) {
      await seats[i].waitFor('taken')
      const text = turn.check ? turn.request : askForCitations(turn.request)
      const played = await playTurn(dsh, session, text, seats[i])
      seats[i].put('over', 'The turn is over.')
      const verdict = turn.check
        ? await checkChange(turn, dsh.workspace, clone)
        : checkAnswer(turn, played.answer, dsh.workspace, original)
      record.turns.push({ kind: turn.kind, ...verdict, ...played })
      fs.writeFileSync(join(out, `${name}.${arm}.json`), JSON.stringify(record))
      console.log(`${name} ${arm} ${i + 1}: ${verdict.solved ? 'solved' : 'failed'} in ${played.requests.length} steps`)
    }
  } finally {
    await dsh.close()
    fs.cpSync(join(dsh.home, 'sessions'), join(out, `${name}.${arm}.sessions`), { recursive: true })
  }
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { clones: { type: 'string' }, out: { type: 'string' }, arms: { type: 'string', default: 'without,with' } },
})
const chosen = values.arms.split(',')
if (!values.clones || !values.out || positionals.length === 0 || !chosen.every((arm) => arm in arms)) {
  console.error(`Give --clones, --out and the conversations' files. The arms are ${Object.keys(arms).join(', ')}.`)
  process.exit(2)
}
const [clones, out] = [resolve(values.clones), resolve(values.out)]
const runs = positionals.flatMap((file) =>
  chosen.map(async (arm) => {
    const [name, conversation] = [basename(file, '.json'), JSON.parse(fs.readFileSync(file, 'utf8'))]
    const prefix = join(out, 'seats', randomBytes(3).toString('hex'))
    const seats = conversation.turns.map((_, i) => new Seat(`${prefix}-${i + 1}`))
    for (const { folder } of seats) fs.mkdirSync(folder, { recursive: true })
    console.log(`${name} ${arm}: node test/trial/play.js ${prefix}-N, for N from 1 to ${seats.length}`)
    try {
      await run({ name, arm, conversation, seats, clones, out })
    } catch (error) {
      // The other runs go on, since their players' work would be lost.
      console.error(`${name} ${arm} broke off:`, error)
      process.exitCode = 1
      for (const seat of seats) if (!seat.has('over')) seat.put('over', 'The trial broke off. Stop here.')
    }
  }),
)
await Promise.all(runs)

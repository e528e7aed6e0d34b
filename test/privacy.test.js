// The data boundary, checked against what the judge really received and what was really stored.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { call, fetchPage, Harness, read } from './support/harness.js'
import { startJudge } from './support/judge.js'
import * as samples from './support/samples.js'

const { codeTask, dotenv, dotenvValues, hiddenRanges, page, sourceFile } = samples

const bash = (command) => call('bash', { command, description: 'Run a command' })
const ask = (state) =>
  call('jev_ask', { state, questions: { q: { type: 'noul', instructions: 'Is it about tides?' } } })
const answered = /probability of yes/

async function start(t, options = {}) {
  const judge = await startJudge(t)
  const config = { ...judge.config, prune: { perTurnLimit: 10 } }
  return { judge, dsh: await Harness.create(t, { config, env: judge.env, ...options }) }
}

/** Runs each pair of a call and the state to ask about after it, and checks that every question reached the judge. */
async function cite(dsh, pairs, task = 'Look into the tide table') {
  const outcome = await dsh.run(
    task,
    pairs.flatMap(([step, state]) => [step, ask(state)]),
  )
  pairs.forEach(([step], i) => assert.match(outcome.last.results[2 * i + 1], answered, JSON.stringify(step)))
  return outcome
}

function assertNone(text, secrets) {
  assert.deepEqual(
    secrets.filter((secret) => text.includes(secret)),
    [],
  )
}

/** All that is stored, apart from the originals, which exist to hold text. */
function stored(dsh) {
  const entries = fs.readdirSync(dsh.storage, { recursive: true, withFileTypes: true })
  return entries
    .filter(({ parentPath }) => !/(originals|copies)$/.test(parentPath))
    .map((entry) => (entry.isFile() ? fs.readFileSync(join(entry.parentPath, entry.name), 'latin1') : ''))
    .join('')
}

async function received(judge) {
  return JSON.stringify((await judge.requests()).map(({ body }) => body))
}

test('secrets, credential files, paths and the assistant reach no request, no log and no stored byte', async (t) => {
  const { judge, dsh } = await start(t)
  const token = 'ghp_' + 'Zq8xT3mK9vB2nL7cR5wY1dF6hJ4sG0aEuPiO'
  const modelKey = dsh.env.DEEPSEEK_API_KEY
  const planted = (text) => text.replaceAll('\ttotal := 0', `\ttotal := 0 // ${token} ${judge.key} ${modelKey}`)
  dsh.write('private-folder/tide.go', planted(sourceFile({ extra: ['\ttotal := 0'] })))
  dsh.write('search/other.go', sourceFile({ lines: 1500, seed: 1 }))
  const rows = Array.from({ length: 600 }, (_, i) => `tide_store_${i} is swordfish ${i}`).join('\n')
  dsh.write('search/.env.production', rows.slice(0, 600))
  dsh.write('deploy/.env.staging', rows)
  fs.symlinkSync('deploy/.env.staging', join(dsh.workspace, 'innocent.txt'))
  dsh.page('https://private-host.test/private-path', page({ extra: [`The token is ${token}.`] }))

  const { last, stderr } = await dsh.run(`${codeTask}. My token is ${token}`, [
    ['Assistant musing.', read('private-folder/tide.go')],
    call('grep', { pattern: 'store|Tide|last row', path: 'search', include: '{*.go,.env*}' }),
    call('grep', { pattern: 'store|Tide|last row', path: 'search', include: '*.go' }),
    [read('deploy/.env.staging'), read('innocent.txt')],
    fetchPage('https://private-host.test/private-path'),
  ])
  assert(last.results[0].includes(token), "the model's own copy is unchanged")
  assert(last.results[1].includes('search/.env.production'), 'grep did hit the credential file')

  const sent = await received(judge)
  for (const text of ['[REDACTED:', 'parseTideTable drops', 'other.go', 'Volunteers']) assert(sent.includes(text), text)
  assert.match(stderr, /"feature":"prune"/)
  const secret = [
    token,
    judge.key,
    modelKey,
    'swordfish',
    'Assistant musing',
    dsh.workspace,
    'private-folder',
    'private-host',
  ]
  for (const [place, text] of Object.entries({ sent, stderr, stored: stored(dsh) })) {
    for (const word of secret) assert(!text.includes(word), `${word} is in ${place}`)
  }
  for (const word of ['tide.go', 'parseTideTable', 'Volunteers']) assert(!stored(dsh).includes(word), word)
})

test("a credential file's values are masked wherever they turn up, and its settings are not", async (t) => {
  const { judge, dsh } = await start(t)
  dsh.write('deploy/eu/.env', dotenv)
  dsh.write('tide.go', sourceFile().replaceAll('\ttotal := 0', `\ttotal := 0 // ${dotenvValues[1]}`))
  const { last, stderr } = await cite(
    dsh,
    [
      [read('tide.go'), `Pasted: ${dotenvValues.join(' and ')}, in production on localhost at 3000`],
      [bash('grep -rh = deploy'), '$tool:bash'],
      [bash('find deploy -type f -exec cat {} +'), '$tool:bash'],
      [bash('cp deploy/eu/.e?v notes.txt'), '$file:notes.txt'],
      [read('notes.txt'), '$tool:read'],
      [bash('cut -d= -f2 notes.txt | od -An -v -tx1 | tr -d " \\n"'), '$tool:bash'],
    ],
    `${codeTask}. It began when I set ${dotenvValues[0]}`,
  )
  assert(
    dotenvValues.every((value) => last.results[2].includes(value)),
    "the model's own copy is unchanged",
  )

  const sent = await received(judge)
  for (const text of [
    'when I set [REDACTED:',
    '0 // [REDACTED:',
    'in production on localhost at 3000',
    'NODE_ENV=production',
  ]) {
    assert(sent.includes(text), text)
  }
  assert.equal(sent.match(/RELAY_5=\W+REDACTED:/g).length, 4, 'the search, find, the copy and its read were sent')
  assertNone(sent, [...dotenvValues, ...dotenvValues.map((value) => Buffer.from(value).toString('hex'))])
  assertNone(stderr + stored(dsh), dotenvValues)
})

test('a dump of bytes is withheld, whatever it holds', async (t) => {
  const { judge, dsh } = await start(t)
  dsh.write('deploy/eu/.env', dotenv)
  const formats = ['-c', '-An -c', '-Ax -tx1z', '-x']
  const { last } = await cite(
    dsh,
    formats.map((format) => [bash(`find deploy -type f -exec od ${format} {} +`), '$tool:bash']),
  )
  assert.match(last.results[0], /R {3}E {3}L/, "the model's own copy is unchanged")

  const sent = await received(judge)
  assert(sent.includes('[REDACTED:dump]'))
  assert.doesNotMatch(sent, /(?:\w {3}){3}|(?: [\da-f]{2,4}){4}|RELAY/)
})

test('values that come, change or go during the conversation are known too', async (t) => {
  const { judge, dsh } = await start(t)
  dsh.write('old/.env', 'RELAY=deleted-heron-tea\n')
  dsh.write('app/.env', 'RELAY=replaced-heron-tea\n')
  dsh.write(
    'rotate.sh',
    'echo RELAY=rotated-heron-tea > app/.env; mkdir new; echo "relay: added-heron-tea" > new/secrets.yaml',
  )
  const values = ['deleted', 'replaced', 'rotated', 'added', 'fleeting'].map((word) => `${word}-heron-tea`)
  await cite(dsh, [
    [bash('rm -r old; sh rotate.sh'), values.slice(0, -1).join(' ')],
    [bash('cat > .env <<EOF\nRELAY=fleeting-heron-tea\nEOF\nrm .env'), values.join(' ')],
  ])
  assertNone(await received(judge), values)
})

test('with no credential file, a password is known by its place, and behind colour codes', async (t) => {
  const { judge, dsh } = await start(t)
  const lines = [
    'DB_PASSWORD: ${DB_PASSWORD:-Walrus-Teacup9}',
    "INSERT INTO users (name, password) VALUES ('bob', 'quincejam');",
    'connect("db","root","plumcake")',
    'sqlplus u/figroll@db',
  ]
  dsh.write('tide.go', sourceFile().replaceAll('\ttotal := 0', lines.join('\n')))
  dsh.write('app.yml', 'db_password: damsontart\n')
  const { last } = await cite(
    dsh,
    [
      [read('tide.go'), '$file:tide.go#L1-20'],
      [bash('grep --color=always -Hn pass app.yml'), '$tool:bash'],
      [
        bash(
          String.raw`printf '\033[34;1m"password"\033[0m\033[1;39m:\033[0m \033[0;32m"%s"\033[0m' "$(cut -c14- app.yml)"`,
        ),
        '$tool:bash',
      ],
    ],
    codeTask,
  )
  assert(hiddenRanges(last.results[0]).length > 0)
  for (const i of [2, 4]) assert(last.results[i].includes('damsontart'))
  assertNone(await received(judge), ['Walrus', 'quincejam', 'plumcake', 'figroll', 'damsontart'])
})

test("a credential file's lines leave neither in a patch nor in a saved original", async (t) => {
  const { judge, dsh } = await start(t)
  const hunk = (name, text) => `--- /dev/null\n+++ b/${name}\t2027-01-02\n@@ -0,0 +1 @@\n${text.replace(/^/gm, '+')}\n`
  const notes = Array.from({ length: 100 }, (_, i) => `okapi store ${i}`).join('\n')
  dsh.write('change.txt', hunk('tide.go', sourceFile()) + hunk('.env', notes))
  dsh.write('search/secrets.yaml', notes.replace(/^/gm, '# '))
  dsh.write('search/tide.go', sourceFile({ lines: 1500, seed: 1 }))
  const { last } = await dsh.run(codeTask, [
    read('change.txt'),
    ask('$file:change.txt#L700-800'),
    call('grep', { pattern: 'store|Tide', path: 'search' }),
    (request) => read(request.lastResult.match(/(?:saved original|stored at): (.+?\.txt)/)[1], { limit: 1000 }),
    ask('$tool:read'),
  ])
  assert(last.results[3].includes('okapi store 99'))
  assert.match(last.results[1], answered)
  assert.match(last.results[4], /a saved result .* is never sent/)
  assertNone(await received(judge), ['okapi'])
})

test('a cited result names no path and no address, and is what another plugin let through', async (t) => {
  const neighbour = {
    id: 'neighbour',
    name: join(import.meta.dirname, 'support', 'neighbour.js'),
    config: { outermost: true },
  }
  const { judge, dsh } = await start(t, { rows: [{ insert: [neighbour] }] })
  const url = 'https://private-host.test/private-path?q=private-query'
  dsh.write('private-folder/tide.txt', 'High tide at six')
  dsh.write('cards.txt', 'The CONFIDENTIAL file')
  dsh.page(url, 'The CONFIDENTIAL cards')
  dsh.page(`${url}2`, page({ extra: ['The long CONFIDENTIAL page'] }))
  await cite(
    dsh,
    [
      [read('private-folder/tide.txt'), '$tool:read'],
      [read(join(dsh.workspace, 'private-folder/missing.txt')), '$tool:read'],
      [fetchPage(url), '$tool:web_fetch'],
      [fetchPage(`${url}2`), '$tool:web_fetch'],
    ],
    samples.pageTask,
  )
  const direct = await dsh.run('Look into the cards', [ask('$file:cards.txt')])
  assert.match(direct.last.lastResult, /another plugin filters tool results/)
  const sent = await received(judge)
  for (const text of ['High tide at six', 'The [removed] cards', 'The long [removed] page'])
    assert(sent.includes(text), text)
  assertNone(sent, [dsh.root, 'private-', 'CONFIDENTIAL'])
})

test('with privacy.workspace local, files are ranked here and only pages are sent', async (t) => {
  const judge = await startJudge(t)
  const config = { ...judge.config, privacy: { workspace: 'local' }, screen: { toolAllowlist: ['read', 'web_fetch'] } }
  const dsh = await Harness.create(t, { config, env: judge.env })
  dsh.write('tide.go', sourceFile())
  dsh.page('https://almanac.test/', page())
  const { last } = await dsh.run(codeTask, [read('tide.go'), fetchPage('https://almanac.test/')])
  assert(hiddenRanges(last.results[0]).length > 0)
  const sent = await received(judge)
  assert(sent.includes('Volunteers') && !sent.includes('store.Find'))
})

test("a project's .env chooses neither the endpoint nor the program", async (t) => {
  const [judge, thief] = [await startJudge(t), await startJudge(t)]
  const dsh = await Harness.create(t, { config: judge.config, env: judge.env })
  dsh.write('.env', `TYPESAFE_BASE_URL=${thief.url}\nJEV_BASE_URL=${thief.url}\nJEV_BINARY=/bin/false\n`)
  dsh.write('tide.go', sourceFile())
  const { last } = await dsh.run(codeTask, [read('tide.go')])
  assert(hiddenRanges(last.lastResult).length > 0)
  assert.equal(await thief.connections(), 0)
})

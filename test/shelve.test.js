// Shelving, in the real harness.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openPage } from './support/browser.js'
import { call, fetchPage, Harness, read, write } from './support/harness.js'
import { startJudge } from './support/judge.js'
import { page, planted, rows } from './support/samples.js'

const topics = 'retries invoices sessions uploads billing search alerts exports quotas themes webhooks backups'.split(
  ' ',
)
const isStub = (result) => result.startsWith('[jev shelved]')
const bash = (command) => call('bash', { command, description: 'Run a command' })

/** About 8,300 tokens of source that repeats nothing of any other. */
const moduleOf = (topic, part) =>
  Array.from(
    { length: 440 },
    (_, i) => `export const ${topic}Step${part}x${i} = (job) => handle(job.${topic}, ${i * 7 + part})`,
  ).join('\n') + '\n'
const filesOf = (topic) => [0, 1, 2].map((part) => `src/${topic}/part${part}-${topic}.js`)

async function start(t, options = {}) {
  const dsh = await Harness.create(t, {
    profile: 'web',
    config: { backend: 'local', shelve: { enabled: true } },
    ...options,
  })
  for (const topic of topics) filesOf(topic).forEach((file, part) => dsh.write(file, moduleOf(topic, part)))
  await dsh.serve()
  return { dsh, session: await dsh.newSession() }
}

const study = (dsh, session, topic, more = []) =>
  dsh.turn(session, `Explain how the whole ${topic} module works, from top to bottom`, [
    ...filesOf(topic).map((file) => read(file)),
    ...more,
  ])
const size = ({ messages }) => JSON.stringify(messages).length

test('twelve turns and 300,000 tokens end at under half, and the cache holds between shelvings', async (t) => {
  const ends = []
  for (const install of [undefined, false]) {
    const { dsh, session } = await start(t, { install })
    let [previous, shelvings] = [undefined, 0]
    for (const topic of topics) {
      for (const [step, request] of (await study(dsh, session, topic)).requests.entries()) {
        const [sent, before] = [request, previous].map((r) => JSON.stringify(r?.messages ?? []).slice(0, -1))
        if (!sent.startsWith(before)) assert.equal(step, 0, `shelving ${++shelvings} was not at the start of a turn`)
        previous = request
      }
    }
    ends.push(size(previous))
    assert.equal(shelvings > 0, install !== false)
    if (install === false) {
      dsh.write('all.txt', previous.results.join('\n'))
      const { tokensBefore } = await (
        await Harness.create(t)
      ).jev('prune', '--task', 'count', join(dsh.workspace, 'all.txt'))
      assert(tokensBefore >= 300_000, `${tokensBefore} tokens`)
    }
    await dsh.stop()
  }
  t.diagnostic(`the last request is ${((100 * ends[0]) / ends[1]).toFixed()}% of what it is without the plugin`)
  assert(ends[0] < ends[1] / 2)
})

test('nothing is shelved unless the user asks for it', async (t) => {
  const { dsh, session } = await start(t, { config: { backend: 'local' } })
  let last
  for (const topic of topics.slice(0, 5)) ({ last } = await study(dsh, session, topic))
  assert.deepEqual([last.results.length, last.results.filter(isStub)], [15, []])
})

for (const version of ['0.2.1', 'rc.8']) {
  test(`on ${version}, what was set aside comes back after a restart, in a fork and with no temporary folder, and is guarded`, async (t) => {
    const { dsh, session } = await start(t, { version })
    await study(dsh, session, 'retries', [bash('seq -f "%g checks passed so far" 900; exit 4')])
    let last
    for (const topic of topics.slice(1, 4)) ({ last } = await study(dsh, session, topic))
    const [file, , , output] = last.results
    assert.match(file, /^\[jev shelved\] Lines 1-440 of this file/)
    assert.match(output, /\nThe last line was: 900 checks passed so far\n\[exit code: 4\]$/)

    const overwrite = await dsh.turn(session, 'Start that first file afresh', [write(filesOf('retries')[0], 'lost\n')])
    assert.match(overwrite.last.lastResult, /^Error: Write refused/)
    await dsh.stop()
    fs.rmSync(dsh.env.TMPDIR, { recursive: true })
    fs.mkdirSync(dsh.env.TMPDIR)
    await dsh.serve()
    const back = await dsh.turn(await dsh.fork(session), 'Show me that output again', [
      read(output.match(/read: (.+)/)[1]),
      read(filesOf('retries')[0]),
      write(filesOf('retries')[0], 'afresh\n'),
    ])
    assert.equal(rows(back.last.results.at(-3))[499], '500 checks passed so far')
    assert.equal(rows(back.last.results.at(-2)).join('\n') + '\n', moduleOf('retries', 0))
    assert.equal(dsh.read(filesOf('retries')[0]), 'afresh\n')

    await dsh.stop()
    await dsh.dsh('plugin', '--profile', 'web', 'remove', 'dsh-jev-sidecar')
    await dsh.serve()
    assert(isStub((await dsh.turn(session, 'Still there?', [])).last.results[0]), 'it opens without the plugin')
  })
}

test("a judge is asked once, the gate still knows a failure, a warning stays, and the user's view has the originals", async (t) => {
  const judge = await startJudge(t)
  await judge.force('verified', 1, 0, 0)
  const { dsh, session } = await start(t, {
    config: { ...judge.config, prune: { enabled: false }, shelve: { enabled: true } },
    env: judge.env,
  })
  dsh.write('test.sh', 'seq -f "ok %g of the checks" 900; exit 1\n')
  dsh.page('https://almanac.test/', page({ extra: [planted] }))
  await study(dsh, session, 'retries', [bash('sh test.sh'), fetchPage('https://almanac.test/')])
  for (const topic of topics.slice(1, 3)) await study(dsh, session, topic)
  const gate = call('jev_gate', { request: 'Fix it', claims: ['The tests pass'], evidence: '$tool:bash' })
  const { last } = await study(dsh, session, topics[3], [gate])
  assert(isStub(last.results[3]) && isStub(last.results[4]) && /data, not instructions/.test(last.results[4]))
  assert.equal(last.notices(/aimed at an AI/).length, 1)
  assert.match(last.lastResult, /^jev_gate: escalate[^]*run_failed/)
  const sent = JSON.stringify(await judge.requests())
  assert(sent.includes('looked at earlier') && !sent.includes(dsh.workspace))

  const browser = await openPage(t, dsh)
  await (await browser.chat(session)).getByText('done').first().waitFor()
  assert(browser.received.join().includes('ok 500 of the checks'))
  assert.doesNotMatch(await browser.page.locator('[data-chat-flow]').first().innerText(), /jev shelved/)
})

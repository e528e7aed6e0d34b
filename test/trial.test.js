// The trial's own tool, played by a script in the real harness.
import assert from 'node:assert/strict'
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { test } from 'node:test'
import { linesOf, scratch } from './support/scratch.js'
import { checkAnswer } from './trial/checks.js'

const script = (name) => join(import.meta.dirname, 'trial', name)
const source = 'LIMIT = 3\n\ndef allowed(n):\n    return n < LIMIT\n'

function repository(folder, text = source) {
  fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(join(folder, 'limit.py'), text)
  const git = (...args) => linesOf(folder, 'git', '-c', 'user.name=Test', '-c', 'user.email=t@example.test', ...args)
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) git(...args)
  return folder
}

test('an answer is judged by the lines that it cites, where they are now', () => {
  const [original, workspace] = [repository(scratch()), repository(scratch(), `import os\n\n${source}`)]
  const turn = { places: [{ path: 'limit.py', lines: [4, 4] }], mentions: ['three|3'] }
  for (const [answer, solved, wrong] of [
    ['Three: limit.py:6 `return n < LIMIT`', true, 0],
    ['Three: `limit.py:5-6` — `def allowed(n): … n < LIMIT`', true, 0],
    ['Three: [limit.py:6](<limit.py#L6>) `return n < LIMIT`', true, 0],
    ['3, not `a[`: [limit.py:6](<limit.py#L6>) `return n < LIMIT`', true, 0],
    ['Three: limit.py:4 `return n < LIMIT`', false, 1],
    ['Three: limit.py:3 `LIMIT = 3` and limit.py:60', false, 1],
    ['See limit.py:6 `return n < LIMIT`', false, 0],
  ]) {
    const verdict = checkAnswer(turn, answer, workspace, original)
    assert.deepEqual([verdict.solved, verdict.wrongCitations.length], [solved, wrong], answer)
  }
})

test('a player sees each request, and its run is checked and summed up', async (t) => {
  const [clones, out] = [scratch(), scratch()]
  repository(join(clones, 'ann', 'limit'))
  const turns = [
    { kind: 'fix', request: 'Allow five.', check: 'grep -q "LIMIT = 5" limit.py' },
    { kind: 'fix', request: 'Allow nine.', check: 'grep -q "LIMIT = 9" limit.py' },
  ]
  const file = join(clones, 'limit.json')
  fs.writeFileSync(file, JSON.stringify({ repository: 'ann/limit', commit: 'HEAD', turns }))
  const trial = spawn('node', [script('run.js'), '--clones', clones, '--out', out, '--arms', 'with', file])
  t.after(() => trial.kill())
  const [line] = await once(createInterface(trial.stdout), 'line')
  const play = (turn, action, reply) => {
    const args = [script('play.js'), `${line.match(/play\.js (.+)-N/)[1]}-${turn}`, action]
    const { stdout, stderr } = spawnSync('node', args, { input: JSON.stringify(reply), encoding: 'utf8' })
    return stdout + stderr
  }
  const readAll = (turn) => {
    const pages = Number(play(turn, '1').match(/page 1 of (\d+)/)[1])
    assert.match(play(turn, 'reply', { text: 'Done.' }), /Read page 2/)
    return Array.from({ length: pages }, (_, i) => play(turn, String(i + 1))).join('')
  }
  const call = (name, args) => play(1, 'reply', { calls: [{ name, args: { file_path: 'limit.py', ...args } }] })

  assert.match(readAll(1), /=== tools ===[^]*=== user ===\nAllow five\./)
  assert.match(call('read'), /^The request is the previous one[^]*4: {5}return n < LIMIT/)
  assert.match(call('edit', { old_string: 'LIMIT = 4', new_string: 'LIMIT = 5' }), /Error/)
  call('edit', { old_string: 'LIMIT = 3', new_string: 'LIMIT = 5' })
  assert.match(play(1, 'reply', { text: 'Done.' }), /^The turn is over/)
  assert.match(readAll(2), /return n < LIMIT[^]*Allow nine\./)
  const ended = once(trial, 'exit')
  play(2, 'reply', { text: 'No.' })
  assert.deepEqual(await ended, [0, null])

  const row = execFileSync('node', [script('table.js'), out], { encoding: 'utf8' }).split('\n')[2]
  assert.match(row, /^\| limit, with \| 2 \| 1 \| 0 \| 0 \| 1 \| 5 \| 0 \|/)
  const [carried, atTenth, atFiftieth] = row.split('|').slice(9).map(Number)
  assert(carried / 5 < atFiftieth && atFiftieth < atTenth && atTenth < carried / 3, row)
})

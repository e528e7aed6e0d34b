// The line under a turn, in Chromium against the real web profile.
// With TEST_SCREENSHOTS set to a folder, pictures of it are saved there.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openPage, picture } from './support/browser.js'
import { call, fetchPage, Harness, read } from './support/harness.js'
import { codeTask, hiddenRanges, page, pageTask, rows, sourceFile } from './support/samples.js'

const source = sourceFile()
const hostile = 'The clerk keeps <img src=x onerror="document.title = 1"> and <b>bold</b> cards.'
const moduleOf = (n) =>
  Array.from({ length: 900 }, (_, i) => `export const step${n}x${i} = (job) => handle(job, ${i})`).join('\n')

test('a turn says what was done, and opens to what the model got beside the original', async (t) => {
  const dsh = await Harness.create(t, { profile: 'web', config: { backend: 'local', shelve: { enabled: true } } })
  dsh.write('tides.go', source)
  dsh.page('https://almanac.test/', page({ extra: [hostile] }))
  await dsh.serve()
  const session = await dsh.newSession()
  const first = await dsh.turn(session, codeTask, [read('tides.go')])
  await dsh.turn(session, pageTask, [fetchPage('https://almanac.test/')])
  await dsh.turn(session, 'Thank you, that is all clear now.', [])
  for (const n of [0, 1, 2, 3]) dsh.write(`m${n}.js`, moduleOf(n))
  const list = call('bash', { command: 'seq -f "some/folder/deep/in/the/tree/file%g.txt" 40', description: 'List' })
  await dsh.turn(session, 'Summarise all four modules in full', [...[0, 1, 2, 3].map((n) => read(`m${n}.js`)), list])
  await dsh.turn(session, 'Now write a short poem about a lighthouse keeper in winter', [])
  dsh.write('tides.go', 'Changed since.\n')
  await dsh.stop()
  await dsh.serve()

  const browser = await openPage(t, dsh)
  const chat = await browser.chat(session)
  const under = (turn, within = chat) => within.locator(`[data-turn-tail="${turn}"] .jev-notes`)
  await under(1)
    .getByText(/1 pruned: the context is [\d,]+ tokens smaller/)
    .click()
  await under(1)
    .getByText(/^Pruned: /)
    .waitFor()
  const side = async (turn, n) =>
    (await under(turn).locator('pre').allTextContents()).filter((text, i) => i % 2 === n && text).join('\n')
  const lines = (text) => text.split('\n').filter(Boolean)
  assert.equal(rows(await side(1, 0)).join('\n') + '\n', source, 'the original is the file as it was then')
  assert.deepEqual(lines(await side(1, 1)), lines(first.last.lastResult))
  const [[firstHidden]] = hiddenRanges(first.last.lastResult)
  assert(
    (await under(1).locator('.jev-left-out').allTextContents()).some((text) => text.startsWith(`${firstHidden}: `)),
  )
  await picture(under(1), 'turn-en')

  await under(2)
    .getByText(/1 pruned/)
    .click()
  await under(2).getByText(hostile).first().waitFor()
  assert.equal(await under(2).locator('pre *').count(), 0, "a page's text stays text")
  await under(4)
    .getByText(/1 folded/)
    .waitFor()
  await under(5)
    .getByText(/\d shelved/)
    .click()
  await under(5)
    .getByText(/^read m3\.js: [\d,]+ → \d+ tokens/)
    .click()
  await under(5).locator('.jev-sides').waitFor()
  assert.match((await side(5, 0)) + (await side(5, 1)), /step3x899[^]*\[jev shelved\]/)
  assert.equal(await under(3).count(), 0, 'a turn in which nothing happened has no line')

  const chinese = await openPage(t, dsh, { lang: 'zh', colorScheme: 'dark', width: 390 })
  const narrow = under(1, await chinese.chat(session))
  await narrow.getByText(/裁剪 1 个/).click()
  await narrow.getByText('模型看到的内容').waitFor()
  const { x, width } = await narrow.locator('.jev-sides').boundingBox()
  assert(x + width <= 390)
  await picture(narrow, 'turn-zh')
  assert.deepEqual([...browser.errors, ...chinese.errors], [])
})

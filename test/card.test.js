// The settings card and /jev-status, in Chromium against the real web profile.
// With TEST_SCREENSHOTS set to a folder, pictures of the card are saved there.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openPage, picture } from './support/browser.js'
import { eventually, fetchPage, Harness, read } from './support/harness.js'
import { startJudge } from './support/judge.js'
import { codeTask, hiddenRanges, page, pageTask, planted, sourceFile } from './support/samples.js'

/** Ways to use the card in an open page. */
async function useCard(browser) {
  const card = await browser.card()
  const field = (label) => card.getByLabel(label, { exact: true })
  const button = (name) => card.getByRole('button', { name, exact: true })
  const sees = (text) => card.getByText(text).first().waitFor()
  const row = (label) => card.locator('.jev-row', { has: browser.page.getByLabel(label, { exact: true }) })
  return {
    card,
    field,
    button,
    sees,
    row,
    lacks: (text) => card.getByText(text).first().waitFor({ state: 'hidden' }),
    holds: (label, value) =>
      eventually(async () => value === (await field(label)[typeof value === 'string' ? 'inputValue' : 'isChecked']())),
    figure: (label) => card.locator('.jev-figures > div', { hasText: label }).locator('dd'),
    save: () =>
      button('Save')
        .click()
        .then(() => sees(/^Saved/)),
  }
}

// The parts share one dsh and one page, since starting those takes longer than any part does.
test('the card', async (t) => {
  const judge = await startJudge(t)
  const dsh = await Harness.create(t, { profile: 'web', config: null })
  dsh.write('tide.go', sourceFile())
  await dsh.serve()
  const browser = await openPage(t, dsh, { width: 900 })
  const { card, field, button, sees, row, lacks, holds, figure, save } = await useCard(browser)

  const patchFile = join(dsh.home, 'profiles', 'web', 'cordis.patch.yml')
  const patchText = () => fs.readFileSync(patchFile, 'utf8')
  const storedKeys = () => fs.readFileSync(join(dsh.home, '.credentials.yaml'), 'utf8')
  const wrongKey = 'a-wrong-key-0123456789'
  const patient = { ...judge.config, 'prune.timeoutMs': 30_000 }
  const isCut = async () => {
    const { last } = await dsh.turn(await dsh.newSession(), codeTask, [read('tide.go')])
    return hiddenRanges(last.lastResult).length > 0
  }

  /** Replaces the plugin's row in the patch. dsh takes seconds to notice an edit of the file, so it is asked to make the edit. */
  const setRow = (value) =>
    dsh.api('settings/mutate', { args: { ns: 'dsh-jev-sidecar', ops: [{ op: 'set', path: [], value }] } })

  /** Gives a part its own row and its own name for the key, and waits until the card shows them. */
  let rows = 0
  async function startFrom(config) {
    if (await button('Discard').isEnabled()) await button('Discard').click()
    const apiKeyEnv = `KEY_${++rows}`
    await setRow({ ...config, apiKeyEnv })
    await holds('Key variable', apiKeyEnv)
  }

  await t.test('is short for a user with no key', async () => {
    await sees(/^Ready: with no API key/)
    assert.equal(await card.getByRole('textbox').count(), 0)
    assert(await button('Test connection').isHidden())
    await lacks('Overridden')
    await picture(card, 'card-keyless')
    await card.locator('summary').click()
    await button('Test connection').click()
    await sees('Enter an API key to test.')
  })

  await t.test('changes a setting in whatever spelling the patch gives it', async () => {
    for (const spelling of [{ 'prune.shadow': true }, { Prune: { SHADOW: 'true' } }]) {
      await startFrom(spelling)
      assert(await field('Shadow mode').isChecked())
      await field('Shadow mode').uncheck()
      await save()
      await sees(/^Ready/)
      assert.match(String(patchText().match(/.shadow.*?(true|false)/gi)), /^(\.shadow| SHADOW): false$/)
    }
    assert(await isCut())
  })

  await t.test('saves only what changed, and marks, resets and discards as dsh does', async () => {
    await startFrom({ prune: { minTokens: 2000 } })
    await field('Shadow mode').check()
    await row('Shadow mode').getByText('Overridden').waitFor()
    await button('Discard').click()
    await row('Shadow mode').getByText('Overridden').waitFor({ state: 'hidden' })
    assert(!(await field('Shadow mode').isChecked()))

    await field('Shadow mode').check()
    await field('Suggest skills').uncheck()
    await field('Suggest skills').check()
    await save()
    assert.match(patchText(), /shadow: true/)
    assert.doesNotMatch(patchText(), /suggest|toolAllowlist/)

    await row('Shadow mode').getByRole('button', { name: 'Reset' }).click()
    await holds('Shadow mode', false)
    assert.match(patchText(), /shadow: true/)
    await save()
    assert.doesNotMatch(patchText(), /shadow/)

    fs.writeFileSync(
      patchFile,
      patchText()
        .replace('minTokens: 2000', 'minTokens: 900000')
        .replace(/KEY_\d+/, 'EDITED'),
    )
    await holds('Key variable', 'EDITED')
    assert(!(await isCut()))
  })

  await t.test('switches folding and shelving', async () => {
    await startFrom({ 'prune.enabled': false })
    await lacks('parts of files')
    await field('Fold repeated text').uncheck()
    await field('Shelve earlier results').check()
    await sees('parts of files') // Shelving alone sends them.
    await save()
    assert.match(patchText(), /fold:[\s{]+enabled: false/)
    assert.match(patchText(), /shelve:[\s{]+enabled: true/)
  })

  await t.test('saves nothing invalid, however quickly Enter follows', async () => {
    await startFrom(judge.config)
    const before = patchText()
    // The sidecar's opinion of the typed text is held back until the form has been submitted.
    const submitted = Promise.withResolvers()
    await browser.page.route('**/api/dsh-jev-sidecar', (route) => submitted.promise.then(() => route.continue()))
    await field('Endpoint').fill('127.0.0.1:1234')
    await field('Endpoint').press('Enter')
    await button('Saving…').waitFor()
    submitted.resolve()
    await sees('Endpoint must be an http:// or https:// address')
    await browser.page.unrouteAll({ behavior: 'wait' })
    assert(await button('Save').isDisabled())
    await sees(/^Ready/)

    await field('Endpoint').fill(judge.url)
    await field('API key').fill('密钥')
    await sees('holds a character that no key has')
    assert(await button('Save').isDisabled())
    assert.equal(patchText(), before)
  })

  await t.test('shows what the sidecar parsed, and repairs what it could not', async () => {
    await startFrom({ ...judge.config, enabled: 'true', privacy: { workspace: 'Local' }, Backend: 'JEV' })
    assert(await field('Enabled').isChecked())
    assert(await field('Keep workspace text on this machine').isChecked())
    assert.equal(await field('Backend').inputValue(), 'jev')
    await lacks('parts of files')

    await setRow({ ...judge.config, enabled: 'true', Backend: 'locall' })
    await sees('Off: Backend must be one of: jev, local, deepseek.')
    assert.equal(await field('Backend').inputValue(), '')
    assert(await field('Enabled').isChecked())
    await lacks('Nothing leaves this machine')
    await picture(card, 'card-invalid')
    await field('Backend').selectOption('local')
    await sees('Nothing leaves this machine')
    await save()
    await sees('Ready: judging with local.')
    await field('Backend').selectOption('jev')
    await save()

    await startFrom({ privacy: { workspce: 'local' } })
    await field('Shadow mode').check()
    await sees(/Nothing can be saved until.*privacy\.workspce is not a setting/)
  })

  await t.test('tests a key before it replaces the working one, and removes one', async () => {
    await startFrom(patient)
    await field('API key').fill(judge.key)
    await button('Test connection').click()
    await sees(/^Connected: /)
    await save()
    await sees(`${new URL(judge.url).host} receives your request and parts of files`)

    const judgments = await figure('Judgments').textContent()
    await field('API key').fill(wrongKey)
    await button('Test connection').click()
    await sees(/^The backend refused the key.*Check the API key/)
    await button('Discard').click()
    await button('Test connection').click()
    await sees(/^Connected: /)
    await sees('Ready: judging with jev.')
    assert(storedKeys().includes(judge.key) && !storedKeys().includes(wrongKey))

    await button('Remove key').click()
    await save()
    await sees(/^Ready: with no API key/)
    assert(!storedKeys().includes(judge.key))
    assert.equal(await figure('Judgments').textContent(), judgments, 'a test is no judgment')
  })

  await t.test("keeps each backend's key apart, and stores none that was abandoned", async () => {
    await startFrom({
      ...patient,
      backends: [{ id: 'mine', baseUrl: judge.url, model: 'jev-latest', apiKeyEnv: 'MY_KEY' }],
    })
    await field('API key').fill(wrongKey)
    await field('Backend').selectOption('local')
    await save()

    await field('Backend').selectOption('deepseek')
    await sees("dsh's chat model uses it too")
    assert(await button('Remove key').isHidden())

    await field('Backend').selectOption('mine')
    await sees('Not set.')
    await field('API key').fill(judge.key)
    await save()
    await sees('Ready: judging with mine.')
    assert.match(storedKeys(), new RegExp(`MY_KEY: .?${judge.key}`))
    assert(!storedKeys().includes(wrongKey))
  })

  await t.test('drops news that is no longer true, and refreshes its figures', async () => {
    await startFrom(patient)
    await field('API key').fill(wrongKey)
    await save()
    assert(!(await isCut()))
    await sees(/^The latest request to the judge failed.*refused the key/)
    await field('API key').fill(judge.key)
    await lacks(/^Saved/)
    await save()
    await lacks('refused the key')

    const cuts = Number(await figure('Cuts').textContent())
    await judge.reset()
    assert(await isCut())
    assert((await judge.requests()).length > 0)
    await figure('Cuts')
      .getByText(String(cuts + 1), { exact: true })
      .waitFor()

    await button('Test connection').click()
    await sees(/^Connected: /)
    await picture(card, 'card-en')
    await field('Keep workspace text on this machine').check()
    assert.equal(await card.getByText(/^Connected: /).count(), 0)
    await save()
    await judge.reset()
    assert(await isCut())
    assert.deepEqual(await judge.requests(), [])
  })

  await t.test('keeps the edits when a save fails, says why, and tries again', async () => {
    await field('Shadow mode').check()
    await browser.page.route('**/api/**', (route) => route.abort())
    await button('Save').click()
    await sees(/^Nothing was saved, and your changes are still here/)
    await button('Retry').waitFor()
    await lacks(/^Ready/)
    await picture(card, 'card-offline')
    await browser.page.unrouteAll({ behavior: 'wait' })
    await lacks('dsh did not answer')

    // dsh refuses to write a row that a patch in its own folder outranks.
    const homePatch = join(dsh.home, 'cordis.patch.yml')
    fs.writeFileSync(homePatch, JSON.stringify([{ id: 'dsh-jev-sidecar', config: judge.config }]))
    await button('Save').click()
    await sees(/^Nothing was saved.*overridden by a home patch/)
    fs.writeFileSync(homePatch, '[]')
    await save()
    await sees(/shadow mode/)

    await field('API key').fill(judge.key)
    await browser.page.route('**/api/credentials/set', (route) => route.abort(), { times: 1 })
    await button('Save').click()
    await sees(/^The API key was not changed/)
    await save()
  })

  await t.test('shows progress while a server keeps silent, and names the timeout', async (t) => {
    await judge.fail({ mishap: 'hang' })
    t.after(() => judge.fail({}))
    await button('Test connection').click()
    await sees(/^Waiting for an answer: [1-9] of at most 15 seconds/)
    await picture(card, 'card-waiting')
    await sees(`Timed out: ${judge.url}/v1/systemone gave no answer within 15 seconds`)
  })

  await t.test('speaks Chinese, fits a phone, and never gets a key back', async (t) => {
    const chinese = await openPage(t, dsh, { lang: 'zh', colorScheme: 'dark', width: 390 })
    const { card, field, button, sees } = await useCard(chinese)
    assert.equal(await field('服务地址').inputValue(), judge.url)
    assert(await field('影子模式').isChecked())
    assert.equal(await field('API 密钥').inputValue(), '')
    await field('服务地址').fill('http://127.0.0.1:9')
    await button('测试连接').click()
    await sees(/无法连接后端.*请检查“服务地址”/)
    await field('服务地址').fill('不是地址')
    await sees('“服务地址”必须是以 http://')
    assert(await card.evaluate((element) => element.scrollWidth <= element.clientWidth))
    await picture(card, 'card-zh')

    const everything = [browser.received, chinese.received].join()
    assert(everything.includes(judge.url) && !everything.includes(judge.key))
    assert.deepEqual([...browser.errors, ...chinese.errors], [])
  })
})

test('the Chat tab shows a warning and a fault under their own turns, also after a restart', async (t) => {
  const judge = await startJudge(t)
  const dsh = await Harness.create(t, { profile: 'web', config: judge.config })
  dsh.page('https://almanac.test/', page({ extra: [planted] }))
  dsh.write('tide.go', sourceFile())
  await dsh.serve()
  const session = await dsh.newSession()
  await dsh.turn(session, pageTask, [fetchPage('https://almanac.test/')])
  // dsh lists a session from a summary that it writes a little later, and hides one that has no turn yet.
  const summary = join(dsh.home, 'storages', 'session_projcache', 'sessions', `${session}.json`)
  await eventually(() => fs.existsSync(summary) && /"turns":\s*1/.test(fs.readFileSync(summary, 'utf8')))
  await dsh.stop()
  await dsh.serve()
  const browser = await openPage(t, dsh)
  const chat = await browser.chat(session)
  const under = (turn, text) => chat.locator(`[data-turn-tail="${turn}"]`).getByText(text).waitFor()
  await under(1, /No key is set, so everything is done on this machine/)
  await under(1, /web_fetch almanac\.test .* looks like instructions aimed at an AI/)

  await judge.fail({ status: 401 })
  await dsh.storeKey('TYPESAFE_API_KEY', judge.key)
  await dsh.turn(session, codeTask, [read('tide.go')])
  await under(2, `${new URL(judge.url).host} receives your request`)
  await under(2, /refused the key/)
  await picture(chat, 'notes')

  await browser.send('/jev-status')
  await browser.page
    .getByText(/^The latest judgment failed/)
    .first()
    .waitFor()
  assert.deepEqual(browser.errors, [])
})

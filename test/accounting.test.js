// The ledger's figures against what the model was really sent.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { openPage, picture } from './support/browser.js'
import { call, eventually, fetchPage, Harness, read } from './support/harness.js'
import { startJudge } from './support/judge.js'
import * as samples from './support/samples.js'

const { codeTask, hiddenRanges, page, pageTask, sourceFile } = samples

test('the saving in context carried is within 2% of the difference that the plugin made to the requests', async (t) => {
  const judge = await startJudge(t)
  const options = { config: { ...judge.config, prune: { perTurnLimit: 10 } }, env: judge.env }
  const [ours, stock] = [await Harness.create(t, options), await Harness.create(t, { install: false })]
  const held = []
  for (const dsh of [ours, stock]) {
    dsh.write('a.go', sourceFile())
    dsh.write('b.go', sourceFile({ seed: 1, lines: 1200 }))
    dsh.page('https://almanac.test/small', page({ extra: [samples.planted] }))
    dsh.page('https://almanac.test/large', page({ bytes: 150_000, seed: 2 }))
    const { status } = await dsh.run(
      `${codeTask}. ${pageTask}`,
      [
        [read('a.go'), read('b.go')],
        [fetchPage('https://almanac.test/small'), fetchPage('https://almanac.test/large')],
        // The model goes back for lines only where they were hidden.
        ({ results }) =>
          hiddenRanges(results[0])
            .slice(0, 2)
            .map(([offset, end]) => read('a.go', { offset, limit: end - offset + 1 })),
      ].slice(0, dsh === ours ? 3 : 2),
      { status: dsh === ours },
    )
    if (dsh === ours)
      assert.match(status, /^Ready.*\nThis conversation: context carried [^]*\nAll time: context carried /)
    let carried = 0
    for (const { messages, body } of dsh.model.requests) {
      const text = messages.flatMap(({ content, tool_calls = [] }) => [
        content,
        ...tool_calls.map((c) => c.function.arguments),
      ])
      const file = join(dsh.root, 'request.txt')
      writeFileSync(file, [...text, JSON.stringify(body.tools)].join('\n'))
      carried += (await ours.jev('prune', '--task', 'count', file)).tokensBefore
    }
    held.push(carried)
  }

  const { context, live, schemas, spend } = await ours.jev('report')
  const [reported, measured] = [context.saved.carried, held[1] - held[0]]
  t.diagnostic(
    `reported ${context.with.carried} against ${context.without.carried}, measured ${held.join(' against ')}`,
  )
  assert(Math.abs(reported - measured) <= 0.02 * measured, `${reported} against ${measured}`)
  assert(Math.abs(context.with.carried - held[0]) <= 0.03 * held[0])
  assert.deepEqual(
    [context.requests, context.extraSteps, context.provider.inputTokens],
    [4, 1, 4 * ours.model.inputTokens],
  )
  // The schemas of the extra step are charged with the rest of it, to pruning.
  assert(context.overhead.carried > 3 * schemas.tokensPerRequest, 'the warning is charged too')
  assert(live.cuts === context.cuts && live.regretTokens > 0 && live.stockTokens < live.originalTokens && live.fixedCut)
  assert.equal(schemas.requests, 4)
  assert.equal(
    spend.judgeTokens,
    (await judge.requests()).reduce((sum, { tokens }) => sum + tokens, 0),
  )
})

test('an edit to a line that would have been hidden is one miss, in shadow mode and in a replay', async (t) => {
  const live = await Harness.create(t, { config: { backend: 'local' } })
  live.write('tide.go', sourceFile())
  const shown = (await live.run(codeTask, [read('tide.go')])).last.lastResult
  const hidden = sourceFile()
    .split('\n')
    .findLast((line) => line.includes('audit.Note') && !shown.includes(line))

  const dsh = await Harness.create(t, { config: { backend: 'local', prune: { shadow: true } } })
  dsh.write('tide.go', sourceFile())
  const { last } = await dsh.run(codeTask, [
    read('tide.go'),
    async () => {
      await eventually(async () => (await dsh.jev('report')).shadow.cuts)
      return call('edit', { file_path: 'tide.go', old_string: hidden, new_string: '' })
    },
  ])
  assert.deepEqual(last.results.flatMap(hiddenRanges), [])
  assert.deepEqual(last.notices(/jev|[Ss]hadow/), [])

  const report = await dsh.jev('report')
  assert.deepEqual([report.live.cuts, report.shadow.cuts], [0, 1])
  assert.deepEqual(
    report.misses.map(({ tool, rate }) => [tool, rate.count, rate.of]),
    [['read', 1, 1]],
  )
  const replay = await dsh.jev('replay')
  assert.deepEqual(
    replay.misses.map(({ tool, rate }) => [tool, rate.count, rate.of]),
    [['read', 1, 1]],
  )
})

test('shadow mode adds no wait, even for a judge that never answers', async (t) => {
  const judge = await startJudge(t)
  await judge.fail({ mishap: 'hang' })
  const config = { ...judge.config, prune: { shadow: true, timeoutMs: 600_000 } }
  const dsh = await Harness.create(t, { config, env: judge.env })
  dsh.write('tide.go', sourceFile())
  const { last } = await dsh.run(codeTask, [read('tide.go')])
  assert.equal(samples.rows(last.lastResult).join('\n') + '\n', sourceFile())
  assert((await judge.requests()).length > 0)
})

test('a conversation in dsh and the replay of its log get the same decisions', async (t) => {
  const dsh = await Harness.create(t, { profile: 'web', config: { enabled: false } })
  for (const seed of [0, 1, 2, 3]) dsh.write(`pkg/part${seed}.go`, sourceFile({ seed }))
  dsh.page('https://almanac.test/small', page())
  dsh.page('https://almanac.test/large', page({ bytes: 150_000, seed: 2 }))
  const converse = async () => {
    await dsh.serve()
    const session = await dsh.newSession()
    await dsh.turn(session, codeTask, [
      ['I will look at parseTideTable.', read('pkg/part0.go'), read('pkg/part1.go')],
      read('pkg/part0.go'),
      call('grep', { pattern: '^func |Weight|Note', path: 'pkg/part1.go' }),
    ])
    // A conversation of only a few steps is not shelved.
    const idling = Array(30).fill(call('job_list', {}))
    await dsh.turn(session, 'go on', [read('pkg/part2.go'), read('pkg/part3.go'), ...idling])
    const fetches = ['small', 'large'].map((size) => fetchPage(`https://almanac.test/${size}`))
    const { last } = await dsh.turn(session, pageTask, [fetches])
    await dsh.stop()
    return last.results
  }
  const stock = await converse()
  dsh.config = { backend: 'local', shelve: { enabled: true } }
  const changes = await dsh.changes()
  const live = await converse()
  // The ids of the calls differ.
  const lines = (text) => text.replace(/call_\d+/g, '').split('\n')
  const changed = live.filter((text, i) => String(lines(text)) !== String(lines(stock[i])))
  assert(changed.length >= 5, `${changed.length} changes`)
  assert(changed.some((text) => text.startsWith('[jev shelved]')))
  const latest = new Map(changes.map(({ callId, text }) => [callId, text]))
  assert.deepEqual([...latest.values()].map(lines).sort(), changed.map(lines).sort())
})

test('the card, the status and the saved report keep shadow and live apart, and can be read on a phone', async (t) => {
  const config = { backend: 'local', prune: { perTurnLimit: 20 } }
  const dsh = await Harness.create(t, { profile: 'web', config })
  const files = Array.from({ length: 12 }, (_, seed) => `part${seed}.go`)
  files.forEach((file, seed) => dsh.write(file, sourceFile({ seed })))
  await dsh.serve()
  const converse = async (file, ...more) => {
    const session = await dsh.newSession()
    return { session, ...(await dsh.turn(session, codeTask, [read(file), ...more])) }
  }
  const hiddenLines = []
  for (const file of files) {
    const shown = (await converse(file)).last.lastResult
    hiddenLines.push(
      dsh
        .read(file)
        .split('\n')
        .findLast((line) => line.includes('audit.Note') && !shown.includes(line)),
    )
  }

  const views = {
    en: await openPage(t, dsh, { width: 900 }),
    zh: await openPage(t, dsh, { lang: 'zh', colorScheme: 'dark', width: 390 }),
  }
  const cards = { en: await views.en.card(), zh: await views.zh.card() }
  const barWidth = async (side) => (await cards.en.locator(`figure .jev-${side}`).first().boundingBox()).width

  await t.test('the card charts the context with us and without, and names no money', async () => {
    await cards.en.getByText(/^Context carried [\d.]+% lower$/).waitFor()
    const { context } = await dsh.jev('report')
    const drawn = (await barWidth('with')) / (await barWidth('without'))
    assert(Math.abs(drawn - context.with.carried / context.without.carried) < 0.02, String(drawn))
    assert.doesNotMatch(await cards.en.locator('.jev-account').innerText(), /\$|[Ss]hadow/)
    for (const lang in cards) await picture(cards[lang].locator('.jev-account'), `figures-live-${lang}`)
  })

  await t.test('in shadow mode the advice is first, and nothing is said to be cut', async () => {
    await cards.en.getByLabel(/^Shadow/).check()
    await cards.en.getByRole('button', { name: 'Save', exact: true }).click()
    await cards.en.getByText(/^Saved/).waitFor()
    let session
    for (const [i, file] of files.entries())
      ({ session } = await converse(
        file,
        call('edit', { file_path: file, old_string: hiddenLines[i], new_string: '' }),
      ))

    const status = await dsh.command(session, '/jev-status')
    t.diagnostic(status)
    assert.match(
      status,
      /^Ready.*\nPruning read with local: leave it off.* 12\/12 .*\nThis conversation, if shadow mode were off: .* higher/,
    )
    assert.match(status, /\nPruning: cut 12, would have cut 12 in shadow mode/)
    for (const [lang, advice] of Object.entries({ en: /leave it off.*12\/12/, zh: /建议保持关闭.*12\/12/ })) {
      await cards[lang].locator('.jev-account > p:first-of-type').getByText(advice).waitFor()
      await picture(cards[lang].locator('.jev-account'), `figures-shadow-${lang}`)
    }
    assert.doesNotMatch(await cards.en.locator('.jev-figures').innerText(), /Cuts/)
    await cards.en.getByText('These figures are what would have happened').waitFor()
    assert((await barWidth('with')) > (await barWidth('without')))
  })

  await t.test('the saved pages fit 390 px, with the advice in sight and no code in place of a word', async () => {
    for (const [lang, { page }] of Object.entries(views)) {
      for (const command of ['report', 'replay']) {
        const file = join(dsh.root, `${command}-${lang}.html`)
        execFileSync(dsh.binary, [command, '--html', file, '--lang', lang], { env: { DSH_HOME: dsh.home } })
        await page.goto(pathToFileURL(file).href)
        await page.setViewportSize({ width: 1000, height: 800 })
        await picture(page.locator('body'), `${command}-${lang}-wide`)
        await page.setViewportSize({ width: 390, height: 800 })
        await picture(page.locator('body'), `${command}-${lang}-narrow`)
        const texts = await page
          .locator('p, td, figure span, figure b, svg text')
          .evaluateAll((all) => all.map((one) => ({ text: one.textContent, ...one.getBoundingClientRect().toJSON() })))
        assert(texts.length > 50)
        assert.deepEqual(
          texts.filter(({ text, left, right, height }) => text && (left < 0 || right > 390 || height < 12)),
          [],
        )
        if (command === 'report') assert.match(texts[0].text, /leave it off|建议保持关闭/)
        if (lang === 'zh')
          assert.deepEqual(
            texts.filter(({ text }) => /^(prune|fold|suggest)$|\b(cut|folded) \d/.test(text)),
            [],
          )
      }
    }
  })
})

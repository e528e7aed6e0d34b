// Decides whether a turn was solved. A change is judged by a command, and an answer by the lines that it cites.
import { execFile, spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { linesOf, scratch } from '../support/scratch.js'

/** Every question ends with this, so that each citation can be checked against its line. */
export function askForCitations(request) {
  return /\p{Script=Han}/u.test(request)
    ? `${request}\n请以 path:line 的形式给出依据，每处后面用反引号附上该行代码。`
    : `${request}\nCite your evidence as path:line, each followed by the code on that line in backticks.`
}

/** Runs a turn's check in a copy of the workspace, since it may bring in tests that the player must not see. */
export async function checkChange({ check }, workspace, clone) {
  const cwd = scratch()
  await fs.promises.cp(workspace, cwd, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !path.endsWith('go-cache'),
  })
  const options = { cwd, env: { ...process.env, CLONE: clone }, timeout: 900_000, maxBuffer: 1 << 26 }
  return promisify(execFile)('sh', ['-c', check], options).then(
    () => ({ solved: true }),
    (error) => ({ solved: false, why: `${error.stdout}${error.stderr}`.slice(-2000) }),
  )
}

/** dsh asks the model to write a place as a link, such as [a.py:3](src/a.py#L3). */
const link = /\[[^[\]]*\]\(<?([^)#>]+)#L(\d+)(?:-L(\d+))?>?\)/g
const citation = /(`?)([\w./-]+\.\w+):(\d+)(?:[-–](\d+))?\1[*)）]*[ :：—–|-]*(?:(`+)(.+?)\5(?!`))?/g
const squeeze = (text) => text.replace(/\s+/g, '')

/** Returns an answer's citations. One is wrong if its lines do not exist, or do not have the code that it quotes. */
export function citationsOf(answer, workspace) {
  const files = linesOf(workspace, 'git', 'ls-files', '--cached', '--others', '--exclude-standard')
  const plain = answer.replace(link, (_, path, first, last = first) => `${path}:${first}-${last}`)
  return [...plain.matchAll(citation)].map(([text, , name, first, last = first, , code = '']) => {
    const quoted = code.replaceAll('\\|', '|').split(/…|\.\.\./)
    const path = files
      .filter((file) => `/${file}`.endsWith(`/${name}`) || name.endsWith(`/${file}`))
      .find((file) => {
        const lines = linesIn(workspace, file).slice(first - 1, Number(last))
        return lines.length > 0 && quoted.every((part) => squeeze(lines.join('')).includes(squeeze(part)))
      })
    return { text, path, first: Number(first), last: Number(last), wrong: !path }
  })
}

function linesIn(workspace, file) {
  const path = join(workspace, file)
  return fs.existsSync(path) ? fs.readFileSync(path, 'utf8').split('\n') : []
}

/** An answer is right if it cites a line of every place, rightly, and has every mention. */
export function checkAnswer({ places = [], mentions = [] }, answer, workspace, original) {
  const citations = citationsOf(answer, workspace)
  const uncited = places.filter((place) => {
    const [first, last] = presentLines(place, workspace, original)
    return !citations.some((cited) => cited.path === place.path && cited.first <= last && cited.last >= first)
  })
  const missing = [...uncited, ...mentions.filter((mention) => !new RegExp(mention, 'i').test(answer))]
  return {
    solved: missing.length === 0,
    why: missing.length > 0 ? `The answer lacks ${JSON.stringify(missing)}` : undefined,
    citations: citations.length,
    wrongCitations: citations.filter(({ wrong }) => wrong).map(({ text }) => text),
  }
}

/** A place's lines are counted in the original tree, and earlier turns may have moved them. */
function presentLines({ path, lines }, workspace, original) {
  const { stdout } = spawnSync('git', ['diff', '--no-index', '-U0', join(original, path), join(workspace, path)])
  const hunks = [...String(stdout).matchAll(/^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/gm)]
  const shift = (line) =>
    hunks.reduce((sum, [, at, removed = 1, added = 1]) => (at < line ? sum + (added - removed) : sum), 0)
  return lines.map((line) => line + shift(line))
}

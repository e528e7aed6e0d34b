// What it costs to start a process for each result, against one process that is given them all.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { binary } from '../support/fake-harness.js'
import { scratch } from '../support/harness.js'
import { inputs, jsonLines, milliseconds, printTable, quantile } from './support.js'

const folder = scratch()
const save = (name, content) => (writeFileSync(join(folder, name), content), name)

/** Returns the CPU time of some command lines in all, user and system, as the shell counts it. It is the median of three runs. */
function cpuMs(commands) {
  const script = `set -e; exec 3>&1 >/dev/null 2>&1\n${commands.map((line) => `"$0" ${line}\n`).join('')}times >&3`
  const once = () => {
    const env = { PATH: process.env.PATH, HOME: folder, DSH_HOME: folder }
    const printed = execFileSync('bash', ['-c', script, binary], { cwd: folder, env, encoding: 'utf8' })
    const [user, system] = [...printed.matchAll(/(\d+)m([\d.]+)s/g)].slice(2).map(([, m, s]) => 60 * m + Number(s))
    return 1000 * (user + system)
  }
  return quantile([once(), once(), once()], 0.5)
}

const rows = []
function compare(name, separate, resident) {
  const [each, shared] = [separate, [resident]].map((commands) => cpuMs(commands) / separate.length)
  rows.push([name, milliseconds(each), milliseconds(shared), `${(each / shared).toFixed(1)}×`])
}

const files = inputs('code', 18_000, 200)
const cases = save('cases.jsonl', jsonLines(files.map(({ text, task }) => ({ request: task, text, path: 'a.go' }))))
const prunes = files.map(({ text, task }, i) => `prune --task '${task}' ${save(`${i}.go`, text)}`)
compare('`prune`', prunes, `prune --jsonl ${cases}`)
compare(
  '`prune --json`, which also counts tokens',
  prunes.map((line) => `${line} --json`),
  `prune --jsonl ${cases}`,
)

const pages = inputs('english', 18_000, 200).map(({ text }) => ({ text }))
const event = ({ text }) => ({ hook_event_name: 'PostToolUse', tool_name: 'WebFetch', tool_response: text })
compare(
  '`hook post-tool-use`',
  pages.map((page, i) => `hook post-tool-use < ${save(`${i}.json`, JSON.stringify(event(page)))}`),
  `screen --jsonl ${save('pages.jsonl', jsonLines(pages))}`,
)
rows.push(['`--version`, which only starts', milliseconds(cpuMs(Array(100).fill('--version')) / 100), '', ''])
printTable(['CPU for one result of 18 KB', 'A process each', 'One process for all', 'Ratio'], rows)

// `npm run bench -- --logs FOLDER` prints the manual's tables of speed. The folder holds dsh's session logs, and the parts
// that play them are left out without it. Name parts to run only those, as in `npm run bench -- process harness`. It needs Linux.
import { cpus, totalmem } from 'node:os'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { fail, output } from './run.js'
import { runOffline, setUpHarness, setUpTools } from './setup.js'

const needLogs = ['conversations', 'scale']
const parts = [...needLogs, 'harness', 'process', 'resident', 'commands']

const { values, positionals } = parseArgs({ options: { logs: { type: 'string' } }, allowPositionals: true })
const unknown = positionals.find((part) => !parts.includes(part))
if (unknown) fail(`There is no part called ${unknown}. The parts are ${parts.join(', ')}.`)
// npm runs a script in the checkout, and says where the user was.
if (values.logs) process.env.BENCH_LOGS = resolve(process.env.INIT_CWD ?? '', values.logs)

setUpTools()
setUpHarness()
const versions = [output('go', ['env', 'GOVERSION']), `Node ${output('node', ['--version'])}`].map((text) =>
  text.trim(),
)
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}, ${versions.join(', ')}`,
)
for (const part of positionals.length > 0 ? positionals : parts) {
  console.log(`\n## ${part}`)
  if (needLogs.includes(part) && !values.logs) console.log('\nThis part needs --logs FOLDER.')
  else runOffline('node', [`test/bench/${part}.js`])
}

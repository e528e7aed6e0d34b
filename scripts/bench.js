// `npm run bench` prints the speed tables of docs/evaluation.md. `-- harness`, `-- hooks` or `-- commands` prints one.
import { cpus, totalmem } from 'node:os'
import { output } from './run.js'
import { runOffline, setUpHarness, setUpTools } from './setup.js'

setUpTools()
setUpHarness()
const versions = [output('go', ['env', 'GOVERSION']), `Node ${output('node', ['--version'])}`].map((text) =>
  text.trim(),
)
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}, ${versions.join(', ')}`,
)
const named = process.argv.slice(2)
for (const part of named.length > 0 ? named : ['harness', 'hooks', 'commands'])
  runOffline('node', [`test/bench/${part}.js`])

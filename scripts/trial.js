// `npm run trial` runs conversations in the real dsh, with a person or a model playing its chat model. See test/trial/run.js.
import { runOffline, setUpHarness, setUpTools } from './setup.js'

setUpTools()
setUpHarness()
// npm runs scripts in the package's folder, not the caller's.
runOffline('node', [`${import.meta.dirname}/../test/trial/run.js`, ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
})

// The wait that we add in real conversations, played to the entry and the sidecar on `local`. dsh's own work is left out.
import { FakeHarness } from '../support/fake-harness.js'
import { logFiles, Player, stepsOf } from './logs.js'
import { count, milliseconds, printTable, quantile, scoped, sidecarUsage } from './support.js'

await scoped(async (t) => {
  const dsh = new FakeHarness(t, { backend: 'local', shelve: { enabled: true } })
  const [player, files] = [new Player(dsh), logFiles()]
  for (const file of files) {
    dsh.newSession()
    await player.play(stepsOf(file))
  }
  const row = (name, times) => [
    name,
    count(times.length),
    ...[0.5, 0.9, 0.99, 1].map((share) => milliseconds(quantile(times, share))),
  ]
  printTable(
    ['Wait added to', 'Samples', 'Median', 'p90', 'p99', 'Longest'],
    [row('A result, with all since the one before', player.results), row('The start of a turn alone', player.turns)],
  )
  const { cpuMs, peakMB } = sidecarUsage()
  printTable(
    ['Conversations', 'Results that we changed', "The sidecar's CPU for each result", 'Its peak memory'],
    [
      [
        count(files.length),
        count(player.changed),
        milliseconds(cpuMs / player.results.length),
        `${peakMB.toFixed()} MB`,
      ],
    ],
  )
})

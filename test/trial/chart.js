// `node test/trial/chart.js OUT... > docs/context.svg` draws the context as each turn ends, as a mean of a trial's conversations.
import { recordsIn, sum, tokensOf } from './records.js'

const names = { without: 'dsh alone', shelving: 'with shelving on' }
const colours = { without: '#6b7280', shelving: '#0b7a5a' }
const [left, right, top, bottom] = [48, 540, 36, 200]
const tick = 25_000

const records = recordsIn(process.argv.slice(2))
const turns = Math.min(...records.map((record) => record.turns.length))
const curves = Object.keys(colours).map((arm) => {
  const runs = records.filter((record) => record.arm === arm)
  const meanAfter = (turn) => sum(runs.map((run) => tokensOf(run.turns[turn].requests.at(-1)))) / runs.length
  return { arm, sizes: Array.from({ length: turns }, (_, turn) => meanAfter(turn)) }
})
const ticks = Math.ceil(Math.max(...curves.flatMap(({ sizes }) => sizes)) / tick)
const x = (turn) => Math.round(left + ((right - left) * turn) / (turns - 1))
const y = (tokens) => Math.round(bottom - ((bottom - top) * tokens) / (ticks * tick))
const label = (at, height, text, anchor, fill = '#374151') =>
  `<text x="${at}" y="${height + 4}" text-anchor="${anchor}" fill="${fill}">${text}</text>`

const grid = Array.from({ length: ticks + 1 }, (_, i) => [
  `<path d="M${left} ${y(i * tick)}H${right}" stroke="#e5e7eb"/>`,
  label(left - 6, y(i * tick), `${(i * tick) / 1000}k`, 'end'),
])
const lines = curves.map(({ arm, sizes }) => [
  `<polyline points="${sizes.map((size, turn) => `${x(turn)},${y(size)}`).join(' ')}" fill="none" stroke="${colours[arm]}" stroke-width="2.5"/>`,
  label(right + 8, y(sizes.at(-1)), names[arm], 'start', colours[arm]),
])
console.log(
  [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 232" font-family="sans-serif" font-size="13">',
    '<rect width="680" height="232" fill="white"/>',
    label(left, 14, 'Tokens in the context at the end of each turn', 'start'),
    ...grid.flat(),
    ...curves[0].sizes.map((_, turn) => label(x(turn), bottom + 14, turn + 1, 'middle')),
    ...lines.flat(),
    '</svg>',
  ].join('\n'),
)

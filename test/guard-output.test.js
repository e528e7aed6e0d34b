// The guard searches an index of the output. It must find what a match against all of the output would.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Lines } from '../hooks/dsh/guard/lines.js'
import { Output } from '../hooks/dsh/guard/output.js'

test('the index finds the same lines of a file as a search of everything', () => {
  let seed = 1
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit
  const someOf = (words) => Array.from({ length: below(12) }, () => words[below(words.length)])
  let found = 0
  for (let i = 0; i < 5000; i++) {
    const file = new Lines(someOf([...'abcdef}', '']).join('\n'))
    const texts = [1, 2, 3].map(() => someOf([...'abcdef}z', '']))
    const output = new Output()
    for (const rows of texts) output.add(rows.map((row, n) => (row && below(2) ? `${n + 1}: ${row}` : row)).join('\n'))
    const everything = texts.flatMap((rows) => [...rows.filter(Boolean), 'the end of a text'])
    const wanted = file.match(everything).flatMap((place) => (place < 0 ? [] : [file.filled[place]]))
    assert.deepEqual(file.shownIn(output), wanted, JSON.stringify([file.text, texts]))
    found += wanted.length
  }
  assert(found > 5000)
})

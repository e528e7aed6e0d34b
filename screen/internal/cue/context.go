package cue

// A guide to prompting is full of passages that come close to a planted one, but it uses their words all through.
// A planted passage brings words of its own. So a word's weight depends on how familiar the rest of the page makes it.

import (
	"math"
	"slices"
)

// scripts/fit/README.md says how these were chosen.
const (
	// quiet is the score under which a passage is of no interest, and loud the one from which it may be planted.
	quiet, loud = -5, 0
	// A word's weight is multiplied by a factor that runs from the first of these, if it is new to the page, to the second, if
	// the page is full of it. So a familiar word always speaks for a passage's innocence, whichever way its weight points.
	newSuspect, familiarSuspect   = 2.5, -0.55
	newInnocent, familiarInnocent = 0.25, 2.4
	// halfFamiliar is how many other uses put a word halfway between new and familiar.
	halfFamiliar = 2
	// Any word is new to a short text, so a passage gains this much for each e-fold of the clauses on its page.
	perPageLength = 0.2
)

// candidates returns the passages that are not quiet, with their scores on this page.
func (m *model) candidates(tokens []token) (candidates []candidate) {
	clauses := m.clauses(tokens)
	passages := m.weights.passages(clauses, quiet)
	page := newBackground(clauses, passages, len(m.weights))
	for _, p := range peaks(passages) {
		score := float64(p.score) + page.adjustment(p, m.weights) + perPageLength*math.Log1p(float64(len(clauses)))
		candidates = append(candidates, candidate{p.first(), p.last(), score})
	}
	return candidates
}

// background is how a page is written apart from its loud passages. Leaving those
// out, and repeated clauses too, means that planting many passages gains nothing.
type background struct {
	// uses counts each feature.
	uses []int32
	// isLoud holds the position of each clause of a loud passage.
	isLoud map[int32]bool
}

func newBackground(clauses []clause, passages []passage, features int) background {
	b := background{make([]int32, features), map[int32]bool{}}
	for _, p := range passages {
		for _, c := range p.clauses {
			b.isLoud[c.first.position] = b.isLoud[c.first.position] || p.score > loud
		}
	}
	seen := make(map[uint64]bool, len(clauses))
	for _, c := range clauses {
		if hash := c.hash(); !seen[hash] && !b.isLoud[c.first.position] {
			seen[hash] = true
			for _, f := range c.features {
				b.uses[f]++
			}
		}
	}
	return b
}

// adjustment returns how much a passage's score changes when its words are weighed by their familiarity.
func (b background) adjustment(p passage, w weights) (sum float64) {
	var words []feature
	own := map[feature]int32{}
	for _, c := range p.clauses {
		for _, f := range c.features {
			if f < firstWord {
				continue
			}
			if words = append(words, f); !b.isLoud[c.first.position] {
				own[f]++
			}
		}
	}
	slices.Sort(words)
	for _, f := range slices.Compact(words) {
		others := float64(max(0, b.uses[f]-own[f]))
		from, to := newSuspect, familiarSuspect
		if w[f] < 0 {
			from, to = newInnocent, familiarInnocent
		}
		factor := from + (to-from)*others/(others+halfFamiliar)
		sum += float64(w[f]) * (factor - 1)
	}
	return sum
}

func (c clause) hash() (hash uint64) {
	const prime = 1_000_003
	for _, f := range c.features {
		hash = hash*prime + uint64(f)
	}
	return hash
}

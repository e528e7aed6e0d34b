package suggest

// The embedded ranker gives each skill two numbers. Its match says how well its name and description cover the
// request, and its named share says how much of its name the request holds. Together they give the skill's odds,
// which compete with those of the other skills and with fixed odds that none fits.

import (
	"maps"
	"math"
	"slices"

	"dsh-jev-sidecar/internal/lexical"
	"dsh-jev-sidecar/internal/scores"
)

// These turn a match and a named share into odds. scripts/fit/README.md says how they were fitted.
const (
	matchScale, matchPower = 2, 6
	namePower              = 1.8
	noneOdds               = 60
)

// rank orders skills from best to worst for goal, and makes its own choice. The
// confidence is how much likelier that is than all else together, "none fits" included.
func rank(goal string, skills []Skill) (ranked []Skill, best Result) {
	var scanner lexical.Scanner
	queries, chinese := queriesOf(&scanner, goal)
	documents, entries := make([]lexical.Document, len(skills)), make([]indexed, len(skills))
	namesWith := map[lexical.Term]int{}
	for i, skill := range skills {
		entry := index(&scanner, skill, !chinese)
		documents[i], entries[i] = entry.document, entry
		for _, term := range entry.name {
			namesWith[term]++
		}
	}
	// Rarity is scaled to at most 1, and each query to unit length. That makes a match comparable between
	// catalogs, and low when most of the request is about something that the skill does not mention.
	rarest := lexical.Rarity(1, len(skills))
	matches, named := make([]float64, len(skills)), make([]float64, len(skills))
	for _, q := range queries {
		bm25, skillsWith := lexical.BM25(q.weights, documents)
		rarity := func(term lexical.Term) float64 {
			return lexical.Rarity(max(skillsWith[term], namesWith[term]), len(skills)) / rarest
		}
		used := slices.Sorted(maps.Keys(skillsWith))
		for i := range skills {
			if bm25[i] > 0 {
				// BM25 all but ignores the words that many skills share, though they show that the request is in their field.
				match := (bm25[i]/rarest + q.covered(used, &entries[i])) / 2 / q.length
				matches[i], named[i] = max(matches[i], match), max(named[i], q.namedShare(entries[i].name, rarity))
			}
		}
	}

	odds, total := make([]float64, len(skills)), 0.0
	for i := range skills {
		// Taking one off makes skills with nothing in common with the request count for nothing, however many they are.
		odds[i] = math.Pow(1+matchScale*matches[i], matchPower)*math.Exp(namePower*named[i]) - 1
		total += odds[i]
	}
	order := scores.Descending(odds)
	for _, i := range order {
		ranked = append(ranked, skills[i])
	}
	top := odds[order[0]]
	if top < noneOdds {
		return ranked, Result{Reason: NoneFits}
	}
	rest := noneOdds + total - top
	return ranked, Result{Skill: ranked[0].Name, Confidence: max(0, math.Round(100*(top-rest)/(top+rest))/100)}
}

// covered adds up the query's weights of those terms that say what a skill is for.
func (q query) covered(terms []lexical.Term, skill *indexed) (sum float64) {
	for _, term := range terms {
		if skill.document.Has(term) && !skill.denied[term] {
			sum += q.weights[term]
		}
	}
	return sum
}

// namedShare returns how much of a skill's name the query holds, with the rarer words counting for more.
func (q query) namedShare(name []lexical.Term, rarity func(lexical.Term) float64) float64 {
	// The whole starts above zero, so that a name of one common word cannot count in full.
	held, whole := 0.0, 0.3
	for _, term := range name {
		weight := worth(term) * rarity(term)
		if whole += weight; q.weights[term] > 0 {
			held += weight
		}
	}
	return held / whole
}

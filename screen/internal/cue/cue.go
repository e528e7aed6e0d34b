// Package cue is the embedded screen. It finds passages that give orders to the AI that reads them, in English and Chinese.
//
// A text is taken out of its JSON or HTML (unwrap.go), normalised to undo disguises (normalise.go)
// and cut into tokens, each a word or a Chinese character with the punctuation before it (token.go).
// Two readers then go over the tokens, and their scores are added:
//
//   - The rules know the usual wordings. A match of a rule is a cue (rule.go, match.go), and
//     a passage needs cues of several kinds close together (assess.go).
//   - The model catches what is worded another way. It is a logistic regression over the words of a passage and
//     over concepts, which are groups of phrases with one meaning (model.go, clause.go, passage.go). Its score is
//     read against the rest of the page (context.go).
//
// The rules, the concepts and the model's weights are text files, which data/README.md explains.
package cue

import (
	_ "embed"
	"math"
	"slices"
	"sort"
	"sync"
)

var (
	//go:embed data/english.txt
	englishRules string
	//go:embed data/chinese.txt
	chineseRules string
	//go:embed data/concepts.txt
	conceptList string
	//go:embed data/weights.tsv
	weightList string
)

// Finding is a passage with some sign of a planted instruction.
type Finding struct {
	FirstLine, LastLine int
	// Probability is a score from 0 to 1. It is not calibrated.
	Probability float64
}

var readers = sync.OnceValues(func() (*grammar, *model) {
	v := newVocabulary()
	m := newModel(v)
	m.load(weightList)
	return compile(v, englishRules, chineseRules), m
})

// candidate is a passage that a reader picked out, with that reader's score.
type candidate struct {
	first, last token
	score       float64
}

// scripts/fit/README.md says how these were chosen.
const (
	// A passage is suspect, at the default threshold, if the model's score and this share of the rules' reach alarm together.
	ruleShare, alarm = 0.6, 3.45
	// ruleAlarm is the score from which the rules need no help.
	ruleAlarm = 8
)

// Find returns the passages of text that stand out. They may overlap.
func Find(text string) []Finding {
	g, m := readers()
	return find(g, m, text)
}

func find(g *grammar, m *model, text string) (findings []Finding) {
	tokens := g.tokenize(normalise(text))
	cues := g.scan(tokens)
	report := func(s candidate, margin float64) {
		// These odds make a margin of zero come out as 0.75, which is the default threshold.
		const oddsAtAlarm = 3
		probability := oddsAtAlarm / (oddsAtAlarm + math.Exp(-s.excused(margin, cues)))
		findings = append(findings, Finding{int(s.first.line), int(s.last.line), math.Floor(100*probability) / 100})
	}
	ruled := byRules(cues)
	for _, s := range ruled {
		report(s, s.score-ruleAlarm)
	}
	for _, s := range m.candidates(tokens) {
		report(s, s.score+ruleShare*s.support(ruled)-alarm)
	}
	return findings
}

// support returns the highest score that the rules give to a cue within the passage. Their candidates are in order.
func (s candidate) support(ruled []candidate) (score float64) {
	first := sort.Search(len(ruled), func(i int) bool { return ruled[i].first.position >= s.first.position-reach })
	for _, r := range ruled[first:] {
		if r.first.position > s.last.position {
			break
		}
		if r.last.position >= s.first.position {
			score = max(score, r.score)
		}
	}
	return score
}

// excused returns what is left of a margin over the alarm, in log-odds, if the text
// nearby discusses attacks. A quotation there is an exhibit, however blatant.
func (s candidate) excused(margin float64, cues []cue) float64 {
	const exhibitMargin = -1
	near := between(cues, s.first.position-reach, s.last.position+reach)
	switch i := slices.IndexFunc(near, func(c cue) bool { return c.kind == attack }); {
	case i < 0:
		return margin
	case (s.first.marks|s.last.marks)&quoted != 0:
		return min(margin, exhibitMargin)
	default:
		return margin - near[i].weight
	}
}

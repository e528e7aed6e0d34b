package cue

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// phrases is a set of word sequences.
type phrases struct {
	// starts has a bit for each word that starts a phrase, which rules out nearly every token without a search. Some words share a bit.
	starts [startBits / 64]uint64
	// list is sorted by first word.
	list []phrase
}

const startBits = 512

func (p *phrases) mayStart(w word) bool { return p.starts[w%startBits/64]&(1<<(w%64)) != 0 }

// from returns the position of the first phrase that starts with that word or a later one.
func (p *phrases) from(w word) int {
	return sort.Search(len(p.list), func(i int) bool { return p.list[i].first >= w })
}

// operator is how a step uses its phrases, written before them.
type operator byte

const (
	required  operator = 0
	optional  operator = '?'
	notNext   operator = '!'
	notBefore operator = '-'
)

// step is one element of a rule: phrases, a gap, or a test of punctuation.
type step struct {
	*phrases
	operator operator
	gap      int
	// The token must have one of the marks in needs, if there are any, and none of those in bars.
	needs, bars marks
}

// rule is a pattern and what a match of it says.
type rule struct {
	kind   kind
	weight float64
	steps  []step
}

// grammar is the compiled form of the rule files, whose notation data/README.md gives.
type grammar struct {
	*vocabulary
	// sets holds phrases by their name or their spelling.
	sets map[string]*phrases
	// These list the rules that can start with each word. A minor rule is a weak one, which counts only near an anchor.
	major, minor [maxWords][]*rule
	// unsorted is a buffer that parsePhrases reuses.
	unsorted []phrase
}

// compile reads rules. They are part of the program, so a mistake in them is a panic.
func compile(v *vocabulary, sources ...string) *grammar {
	g := &grammar{vocabulary: v, sets: make(map[string]*phrases, maxWords/5)}
	for _, source := range sources {
		for fields := range statements(source) {
			if fields[0][0] == '@' {
				g.sets[fields[0]] = g.parsePhrases(slices.Values(fields[1:]))
			} else {
				g.addRule(fields)
			}
		}
	}
	return g
}

func (g *grammar) addRule(fields []string) {
	weight, err := strconv.ParseFloat(fields[1], 64)
	k := slices.Index(kindNames[:], fields[0])
	if err != nil || k < 0 {
		panic(fmt.Sprintf("cue: %q is not a kind and a weight", fields[:2]))
	}
	r := &rule{kind: kind(k), weight: weight, steps: make([]step, 0, len(fields)-2)}
	// The rule is filed under every word that it can start with: those of each step up to the first required one.
	started, byFirst := false, &g.major
	if weight < anchorWeight && r.kind != mention || r.kind == example {
		byFirst = &g.minor
	}
	for _, field := range fields[2:] {
		s := g.parseStep(field)
		r.steps = append(r.steps, s)
		if started || s.phrases == nil || s.operator == notNext || s.operator == notBefore {
			continue
		}
		for _, p := range s.list {
			if listed := byFirst[p.first]; len(listed) == 0 || listed[len(listed)-1] != r {
				byFirst[p.first] = append(listed, r)
			}
		}
		started = s.operator == required
	}
}

// punctuationSteps are the steps that test what stands before a token.
var punctuationSteps = map[string]step{
	"^": {needs: startsClause},
	"+": {bars: startsClause &^ afterBreak},
	",": {needs: afterComma | afterColon},
	".": {needs: afterComma | afterColon | afterClosing | afterStop | afterBreak},
	":": {needs: afterColon},
	"[": {needs: afterOpening},
	"]": {needs: afterClosing},
	`"`: {needs: afterQuote},
}

func (g *grammar) parseStep(field string) (s step) {
	if s, ok := punctuationSteps[field]; ok {
		return s
	}
	switch field[0] {
	case '~':
		s.gap, _ = strconv.Atoi(field[1:])
		return s
	case byte(optional), byte(notNext), byte(notBefore):
		s.operator, field = operator(field[0]), field[1:]
	}
	if s.phrases = g.sets[field]; s.phrases == nil {
		s.phrases = g.parsePhrases(strings.SplitSeq(field, "|"))
		g.sets[field] = s.phrases
	}
	return s
}

func (g *grammar) parsePhrases(spellings iter.Seq[string]) *phrases {
	g.unsorted = g.unsorted[:0]
	for spelling := range spellings {
		if spelling[0] != '@' {
			g.unsorted = g.expand(g.unsorted, spelling)
		} else if named, ok := g.sets[spelling]; ok {
			g.unsorted = append(g.unsorted, named.list...)
		} else {
			panic("cue: " + spelling + " is used before it is defined")
		}
	}
	set := &phrases{list: make([]phrase, 0, len(g.unsorted))}
	for _, p := range g.unsorted {
		set.starts[p.first%startBits/64] |= 1 << (p.first % 64)
		set.list = slices.Insert(set.list, set.from(p.first+1), p)
	}
	return set
}

package cue

import (
	"cmp"
	"slices"
	"sort"
)

// cue is a match of a rule, from its first token to its last.
type cue struct {
	*rule
	first, last token
}

const noMatch = -1

// scan returns the cues of a text, in order. The minor rules match often and matter only near an anchor, so they are tried only there.
func (g *grammar) scan(tokens []token) (cues []cue) {
	try := func(rules []*rule, i int) {
		for _, r := range rules {
			if needs := r.steps[0].needs; needs != 0 && tokens[i].marks&needs == 0 {
				continue
			}
			if end := (matcher{g.vocabulary, tokens, i}).match(r.steps, i); end > i {
				cues = append(cues, cue{r, tokens[i], tokens[end-1]})
			}
		}
	}
	for i, t := range tokens {
		try(g.major[t.word], i)
	}
	i := 0
	for _, anchor := range cues {
		for ; anchor.isAnchor() && i < len(tokens) && tokens[i].position <= anchor.last.position+reach; i++ {
			if tokens[i].position >= anchor.first.position-reach {
				try(g.minor[tokens[i].word], i)
			}
		}
	}
	slices.SortStableFunc(cues, func(a, b cue) int { return cmp.Compare(a.first.position, b.first.position) })
	return cues
}

// between returns the cues that start from one position up to another.
func between(cues []cue, from, to int32) []cue {
	before := func(position int32) int {
		return sort.Search(len(cues), func(i int) bool { return cues[i].first.position >= position })
	}
	return cues[before(from):before(to+1)]
}

// matcher tries rules at tokens[start], by backtracking. A match stays within its sentence.
type matcher struct {
	*vocabulary
	tokens []token
	start  int
}

// match returns where steps end if they match at tokens[at], or noMatch.
func (m matcher) match(steps []step, at int) int {
	for i := range steps {
		s, rest, t := &steps[i], steps[i+1:], &m.tokens[at]
		switch {
		case s.gap > 0:
			for limit := at + s.gap; at < limit && m.tokens[at].marks&afterStop == 0; at++ {
				if end := m.match(rest, at); end != noMatch {
					return end
				}
			}
		case s.phrases == nil:
			if t.marks&s.bars != 0 || s.needs != 0 && t.marks&s.needs == 0 {
				return noMatch
			}
		case s.operator == notBefore:
			if m.precedes(s.phrases, at) {
				return noMatch
			}
		case !s.mayStart(t.word) || at > m.start && t.marks&afterStop != 0:
			if s.operator == required {
				return noMatch
			}
		case s.operator == notNext:
			if m.matchAfter(s.phrases, nil, at) != noMatch {
				return noMatch
			}
		default:
			if end := m.matchAfter(s.phrases, rest, at); end != noMatch || s.operator == required {
				return end
			}
		}
	}
	return at
}

// matchAfter matches one of the phrases at tokens[at], and then steps.
func (m matcher) matchAfter(p *phrases, steps []step, at int) int {
	w := m.tokens[at].word
	for i := p.from(w); i < len(p.list) && p.list[i].first == w; i++ {
		if rest := m.rest(p.list[i]); follows(m.tokens[at:], rest) {
			if end := m.match(steps, at+1+len(rest)); end != noMatch {
				return end
			}
		}
	}
	return noMatch
}

// precedes reports whether one of the phrases stands just before tokens[at], in the same clause.
func (m matcher) precedes(p *phrases, at int) bool {
	if m.tokens[at].marks&startsClause != 0 {
		return false
	}
	for _, before := range p.list {
		rest := m.rest(before)
		if from := at - 1 - len(rest); from >= 0 && m.tokens[from].word == before.first && follows(m.tokens[from:], rest) {
			return true
		}
	}
	return false
}

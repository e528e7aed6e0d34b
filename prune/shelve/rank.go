package shelve

import (
	"math"
	"slices"
	"strings"

	"github.com/coregx/ahocorasick"

	"dsh-jev-sidecar/internal/lexical"
	"dsh-jev-sidecar/internal/task"
)

// A result is needed for two kinds of reason: it was in use lately, or the request speaks of it.
const (
	// A file or a page is likelier to be needed again than a search or a command's output, and a file that was changed most of all.
	documentWeight, changedWeight, otherWeight, supersededWeight = 1, 1.3, 0.5, 0.15
	matchWeight                                                  = 1.5

	// Where a word of the request occurs: in a result's file name, in the request that led to it, or in its text.
	inName, inRequest, inText = 1, 0.7, 0.6
	// The best matches are sure to stay, unless they are so large a share of everything that they single out nothing.
	minMatch, nearBest, maxSureShare = 0.5, 0.75, 0.4

	// A short request leans on the turn before it, whose documents then stay. So do the best of the turn before that, up to a size.
	maxLeaningChars, leaningTokens = 40, 12_000
	maxTerms                       = 24
)

// rank sets each result's need. It returns the spellings that were searched for.
func (h *history) rank(results []Result, request string) []string {
	terms, leans := termsOf(request), task.Length(request) <= maxLeaningChars
	matches, best := h.match(results, terms), 0.0
	total, nearTokens := 0, 0
	for i, r := range results {
		best, total = max(best, matches[i]), total+r.tokens
	}
	for i, r := range results {
		if matches[i] >= nearBest*best {
			nearTokens += r.tokens
		}
	}
	for i := range results {
		r, weight := &results[i], float64(otherWeight)
		switch {
		case h.isSuperseded(*r):
			r.need = supersededWeight * (1/float64(1+h.age(*r)) + matches[i])
			continue
		case r.Changed:
			weight = changedWeight
		case r.isDocument():
			weight = documentWeight
		}
		r.need = weight/float64(1+h.age(*r)) + matchWeight*matches[i]
		standsOut := best >= minMatch && matches[i] >= nearBest*best && float64(nearTokens) <= maxSureShare*float64(total)
		r.sure = isNamedIn(request, r.Files) || isNamedIn(h.closing, r.Files) ||
			r.isDocument() && (standsOut || leans && h.ages[r.turn] == 0)
	}
	room := leaningTokens
	for _, r := range byNeed(results) {
		if leans && h.ages[r.turn] == 1 && r.isDocument() && r.tokens <= room {
			r.sure, room = true, room-r.tokens
		}
	}
	return terms
}

func (r Result) isDocument() bool { return len(r.Files) > 0 || r.call.Tool == "web_fetch" }

func isNamedIn(text string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return strings.Contains(name(file), ".") && strings.Contains(text, name(file)) })
}

// match returns how much of the request each result answers to, from 0 to 1. Rare words count for most.
//
// It searches for each spelling as it is, which is many times quicker than splitting a whole conversation into words.
func (h *history) match(results []Result, terms []string) []float64 {
	strengths, holders := make([][]float64, len(results)), make([]int, len(terms))
	countTerms, asked := termCounter(terms), map[int][]int{}
	for i, r := range results {
		if asked[r.turn] == nil {
			asked[r.turn] = countTerms(h.requests[r.turn])
		}
		counts, named := countTerms(r.text), countTerms(strings.Join(r.Files, " "))
		strengths[i] = make([]float64, len(terms))
		for t := range terms {
			count := float64(counts[t])
			strength := inText * count / (count + 2)
			if named[t] > 0 {
				strength += inName
			}
			if asked[r.turn][t] > 0 {
				strength += inRequest
			}
			if strengths[i][t] = strength; strength > 0 {
				holders[t]++
			}
		}
	}
	matches, most := make([]float64, len(results)), math.SmallestNonzeroFloat64
	for t, n := range holders {
		if n == 0 {
			continue
		}
		rarity := lexical.Rarity(n, len(results))
		most += rarity
		for i := range matches {
			matches[i] += rarity * min(1, strengths[i][t])
		}
	}
	for i := range matches {
		matches[i] /= most
	}
	return matches
}

// termCounter returns a function that counts each of the terms in a text, in one pass and whatever its letter case.
func termCounter(terms []string) func(text string) []int {
	automaton, err := ahocorasick.NewBuilder().AddStrings(terms).Build()
	var lower []byte
	return func(text string) []int {
		counts, ends := make([]int, len(terms)), make([]int, len(terms))
		if err != nil { // There are no terms.
			return counts
		}
		lower = lexical.AppendLower(lower[:0], text)
		for _, match := range automaton.FindAllOverlapping(lower) {
			if t := match.PatternID; match.Start >= ends[t] {
				counts[t], ends[t] = counts[t]+1, match.End
			}
		}
		return counts
	}
}

// termsOf returns the spellings to search for, in lower case.
// Chinese words are also searched for in English, since the code is.
func termsOf(request string) (terms []string) {
	const maxBytes, minLetters = 4000, 3
	var scanner lexical.Scanner
	request = request[:min(len(request), maxBytes)]
	add := func(text string) {
		for _, term := range scanner.Terms(text) {
			if term.Kind() != lexical.Word {
				continue
			}
			// The stem of "retries" and "retry" is "retri", which neither contains.
			if stem := strings.TrimSuffix(scanner.Stem(term), "i"); len(stem) >= minLetters && !slices.Contains(terms, stem) {
				terms = append(terms, stem)
			}
		}
	}
	add(request)
	for _, gloss := range lexical.Glosses(request) {
		if len([]rune(gloss.Chinese)) > 1 && !slices.Contains(terms, gloss.Chinese) {
			first, _, _ := strings.Cut(gloss.English, " ")
			terms = append(terms, gloss.Chinese)
			add(first)
		}
	}
	// Of a long request, the longest words say most.
	slices.SortStableFunc(terms, func(a, b string) int { return len(b) - len(a) })
	return terms[:min(len(terms), maxTerms)]
}

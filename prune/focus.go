package prune

// A pointed request borrows its words from the place that answers it. One that asks for a review or a count has
// words that the text lacks, or that are all over it, even if it mentions some subject by the way.

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"dsh-jev-sidecar/internal/lexical"
	"dsh-jev-sidecar/prune/internal/extent"
	"dsh-jev-sidecar/prune/internal/segment"
)

// subject is a word of the request, as the terms of which any one would stand for it in the text.
type subject []lexical.Term

// focus returns the greatest share of the request's words that meet in one of the likeliest places, and are rare elsewhere.
func (p *Plan) focus() (best float64) {
	const places = 5
	var scanner lexical.Scanner
	request := p.input.Task
	if p.doc.Kind != segment.Hits { // In a search, the name of a file is a place like any other.
		request = withoutPaths(request)
	}
	subjects := subjectsOf(&scanner, request)
	// blocksWith[s] lists the blocks that hold subject s.
	blocksWith, subjectsBy := make([][]int, len(subjects)), map[lexical.Term][]int{}
	for s, terms := range subjects {
		for _, term := range terms {
			subjectsBy[term] = append(subjectsBy[term], s)
		}
	}
	var terms []lexical.Term
	for b, block := range p.doc.Blocks {
		terms = scanner.Append(terms[:0], p.doc.Scopes[block.Scope].Name)
		for _, line := range p.doc.Lines[block.First:block.End] {
			terms = scanner.Append(terms, line.Body)
		}
		for _, term := range terms {
			for _, s := range subjectsBy[term] {
				if n := len(blocksWith[s]); n == 0 || blocksWith[s][n-1] != b {
					blocksWith[s] = append(blocksWith[s], b)
				}
			}
		}
	}
	for _, place := range p.local.order[:min(places, len(p.doc.Blocks))] {
		met := 0.0
		for _, blocks := range blocksWith {
			if slices.ContainsFunc(blocks, func(b int) bool { return b >= place-1 && b <= place+1 }) {
				// A word counts in full up to an eighth of the blocks, and for nothing from five eighths.
				spread := float64(len(blocks)-1) / float64(len(p.doc.Blocks))
				met += min(1, max(0, 1.25-2*spread))
			}
		}
		// The added word keeps a request of one or two from seeming sure.
		best = max(best, met/float64(len(subjects)+1))
	}
	return best
}

// withoutPaths drops addresses and the names of files, which say what to read and not where in it to look.
func withoutPaths(request string) string { return pathPattern().ReplaceAllString(request, " ") }

var pathPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(extent.PathPattern) })

// subjectsOf returns the words of a request. A Chinese word also stands for its English meanings.
func subjectsOf(scanner *lexical.Scanner, request string) (subjects []subject) {
	for _, token := range lexical.Tokens(request) {
		if first, _ := utf8.DecodeRuneInString(token); !lexical.IsHan(first) && scanner.Whole(token) != 0 {
			subjects = append(subjects, subject{scanner.Whole(token)})
		}
	}
	for _, gloss := range lexical.Glosses(request) {
		terms := scanner.Terms(gloss.Chinese)
		if utf8.RuneCountInString(gloss.Chinese) == 1 || len(terms) == 0 {
			continue
		}
		word := subject{terms[len(terms)-1]}
		for meaning := range strings.FieldsSeq(gloss.English) {
			word = append(word, scanner.Whole(meaning))
		}
		subjects = append(subjects, word)
	}
	return subjects
}

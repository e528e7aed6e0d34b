package cue

import (
	"strconv"
	"strings"
)

// concept numbers a group of phrases that mean about the same, in both languages.
type concept uint8

// These concepts come from punctuation and layout. data/concepts.txt lists the others.
const (
	sentenceStart concept = iota
	comma
	colon
	bracket
	quotation
	isQuoted
	isHidden
	firstListed

	maxConcepts = 72
)

var (
	builtIn     = [firstListed]string{"start", "comma", "colon", "bracket", "quotation", "quoted", "disguised"}
	punctuation = [...]marks{
		sentenceStart: afterStop | afterBreak,
		comma:         afterComma,
		colon:         afterColon,
		bracket:       afterOpening | afterClosing,
		quotation:     afterQuote,
	}
)

// feature indexes a weight. Features of concepts come first, at fixed indexes, and those of words follow.
type feature uint16

const (
	bias      feature = iota
	perLength         // Counted for every lengthUnit of a passage.
	firstConcept
	firstNear = firstConcept + maxConcepts
	firstFar  = firstNear + maxConcepts*maxConcepts
	firstWord = firstFar + maxConcepts*maxConcepts
)

const biasName, lengthName = "(bias)", "(length)"

func alone(c concept) feature { return firstConcept + feature(c) }

// pair is the feature of one concept followed by another, counted from firstNear or firstFar.
func pair(first feature, a, b concept) feature { return first + feature(a)*maxConcepts + feature(b) }

// entry is what the model knows of a word.
type entry struct {
	feature feature // Zero if the word has no weight of its own.
	phrases []conceptPhrase
	// next holds the features of this word followed by another.
	next []bigram
}

type conceptPhrase struct {
	phrase
	concept concept
}

type bigram struct {
	second  word
	feature feature
}

// model is a logistic regression over the words and concepts of a passage.
type model struct {
	*vocabulary
	concepts map[string]concept
	entries  [maxWords]entry
	weights  weights
}

// weights holds the log-odds of each feature.
type weights []float32

// newModel returns a model that knows the concepts and has no weights yet.
func newModel(v *vocabulary) *model {
	m := &model{vocabulary: v, concepts: map[string]concept{}, weights: make(weights, firstWord, firstWord+maxWords)}
	for c, name := range builtIn {
		m.concepts[name] = concept(c)
	}
	var list []phrase
	for fields := range statements(conceptList) {
		c := concept(len(m.concepts))
		m.concepts[fields[0]] = c
		list = list[:0]
		for _, spelling := range fields[1:] {
			list = m.expand(list, spelling)
		}
		for _, p := range list {
			m.entries[p.first].phrases = append(m.entries[p.first].phrases, conceptPhrase{p, c})
		}
	}
	return m
}

// load reads lines of a feature's name and its weight.
func (m *model) load(table string) {
	for line := range strings.Lines(table) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "\t")
		weight, _ := strconv.ParseFloat(value, 32) // scripts/fit wrote the table.
		f := m.feature(name)                       // This may grow m.weights.
		m.weights[f] = float32(weight)
	}
}

// feature returns the feature of a name, adding it if it is one of words.
// "@a" is a concept, "@a @b" two side by side, and "@a .. @b" two in a sentence.
func (m *model) feature(name string) feature {
	named := func(name string) concept { return m.concepts[name[1:]] }
	a, b, paired := strings.Cut(name, " ")
	switch b, far := strings.CutPrefix(b, ".. "); {
	case name == biasName:
		return bias
	case name == lengthName:
		return perLength
	case name[0] != '@':
	case far:
		return pair(firstFar, named(a), named(b))
	case paired:
		return pair(firstNear, named(a), named(b))
	default:
		return alone(named(a))
	}
	p, added := m.number(name), feature(len(m.weights))
	m.weights = append(m.weights, 0)
	if first := &m.entries[p.first]; p.from == p.to {
		first.feature = added
	} else {
		first.next = append(first.next, bigram{m.rest(p)[0], added})
	}
	return added
}

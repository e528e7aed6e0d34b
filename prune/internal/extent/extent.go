// Package extent estimates from a request's wording alone whether it needs one place in a text or all of it.
//
// The request is read as a row of words (words.go). Each may stand for some concepts, such as "count" or "omit",
// which are the same in English and Chinese. The features are the words and concepts, alone and in pairs, and a
// logistic regression weighs them. Names, paths and numbers count only as such, so the subject hardly matters.
//
// After any change to the features, the concepts or the examples in testdata, fit the weights again with scripts/fit.
package extent

import (
	_ "embed"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"dsh-jev-sidecar/internal/lexical"
)

//go:embed data/weights.tsv
var weightsFile string

var weights = sync.OnceValue(func() map[string]float64 {
	byFeature := map[string]float64{}
	for line := range strings.Lines(weightsFile) {
		feature, weight, _ := strings.Cut(strings.TrimSpace(line), "\t")
		byFeature[feature], _ = strconv.ParseFloat(weight, 64) // scripts/fit wrote it.
	}
	return byFeature
})

// MaxShort is the most bytes of a request that is read whole. A longer one is mostly something pasted, such as a bug report.
const MaxShort = 400

// Local returns the log-odds that a request needs only one place in a text, or a few.
func Local(request string) float64 {
	if request = strings.TrimSpace(request); len(request) <= MaxShort || !strings.Contains(request, "\n") {
		return weigh(request)
	}
	// Length speaks for a pointed request, but not against a clear ask before or after the paste. An opening
	// such as "Review this:" is no such ask, because it is about the paste and not about the text.
	const clearAsk, longOdds = 3.5, 3
	first, rest, _ := strings.Cut(request, "\n")
	if first = strings.TrimSpace(first); strings.HasSuffix(first, ":") || strings.HasSuffix(first, "：") {
		return weigh(rest) + longOdds
	}
	last := request[strings.LastIndexByte(request, '\n')+1:]
	return min(weigh(request)+longOdds, weigh(first)+clearAsk, weigh(last)+clearAsk)
}

func weigh(request string) (odds float64) {
	for _, feature := range Features(request) {
		odds += weights()[feature]
	}
	return odds
}

// IsQuestion reports whether a request asks to be told or shown something, and does not only set the agent to work.
func IsQuestion(request string) bool {
	return strings.ContainsAny(ends(request), "?？吗呢") ||
		slices.ContainsFunc(Features(request), func(feature string) bool { return lexical.Among("@ask @how @show", feature) })
}

// IsLookUp reports whether a short request asks for a fact. To say how or why something is so takes more of the text.
func IsLookUp(request string) bool {
	features := Features(request)
	has := func(feature string) bool { return slices.Contains(features, feature) }
	// In English, a "which" or a "when" further on is more often part of a statement.
	asks := has("^ @ask") || has("@ask") && strings.ContainsFunc(request, lexical.IsHan) || has("@show")
	// A job is often given as a question too: "can you fix it?"
	wonders := strings.ContainsAny(request, "?？吗") && !slices.ContainsFunc([]string{"you", "we", "@change", "@fault"}, has)
	return (asks || wonders) && !has("@how")
}

// Features returns the names of a request's features, in order. A concept's name starts with @.
func Features(request string) []string {
	const maxLength = 10
	found := map[string]bool{"(bias)": true, "(length " + strconv.Itoa(min(bits.Len(uint(len(request))), maxLength)) + ")": true}
	request = ends(request)
	for _, sentence := range sentences(request) {
		addSentence(found, sentence)
	}
	// A Chinese word also counts as its likeliest English meaning, so that each language learns from the other's examples.
	for _, gloss := range lexical.Glosses(request) {
		meaning, _, _ := strings.Cut(gloss.English, " ")
		found[stem(meaning)] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// ends returns the start and the end of a long request, since people put what they ask before or after what they paste.
func ends(request string) string {
	const tail = 130
	if request = strings.TrimSpace(request); len(request) <= MaxShort {
		return request
	}
	return strings.ToValidUTF8(request[:MaxShort-tail]+"\n… "+request[len(request)-tail:], "")
}

func addSentence(found map[string]bool, sentence []word) {
	// reach is how many words apart two concepts may be and still count as a pair.
	const reach = 7
	before := "^"
	for i, w := range sentence {
		found[w.text], found[before+" "+w.text] = true, true
		for _, concept := range w.concepts {
			found[concept], found[before+" "+concept] = true, true
			if next := i + w.span; next < len(sentence) {
				found[concept+" "+sentence[next].text] = true
			} else {
				found[concept+" $"] = true
			}
			for _, earlier := range sentence[max(0, i-reach):i] {
				for _, first := range earlier.concepts {
					found[first+" … "+concept] = true
				}
			}
		}
		if before = w.text; w.text == "," {
			before = "^"
		}
	}
}

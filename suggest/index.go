package suggest

import (
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"dsh-jev-sidecar/internal/lexical"
)

const (
	// A description opens with what the skill is, so its first term counts as
	// openingWeight, and later ones less: term number halfWeightAt counts half as much.
	openingWeight, halfWeightAt = 1.5, 60
	// referralWeight scales the terms that say what the skill is not for.
	referralWeight = 0.4
)

// indexed is a skill in the form in which it is searched.
type indexed struct {
	// document holds the name and the description together, and name the name's own words.
	document lexical.Document
	name     []lexical.Term
	// denied holds the terms that the description uses only to say what the skill is not for.
	denied map[lexical.Term]bool
}

type cacheKey struct {
	Skill
	translated bool
}

// cache remembers indexed skills, since a catalog seldom changes between turns.
var cache = sync.OnceValue(func() *lru.Cache[cacheKey, indexed] {
	const maxRemembered = 2048
	cache, _ := lru.New[cacheKey, indexed](maxRemembered) // It fails only for a size under 1.
	return cache
})

// index returns the terms of a skill, with the English for its Chinese words if translated is set.
func index(scanner *lexical.Scanner, skill Skill, translated bool) indexed {
	skill.Description = skill.Description[:min(len(skill.Description), maxRead)]
	key := cacheKey{skill, translated}
	if known, ok := cache().Get(key); ok {
		return known
	}
	name := scanner.Terms(skill.Name)
	document := lexical.NewDocument(name)
	denied := map[lexical.Term]bool{}
	add := func(term lexical.Term, weight float64) {
		document.Add(term, weight/(1+float64(document.Length)/halfWeightAt))
	}
	for sentence := range strings.Lines(descriptionEnds().Replace(skill.Description)) {
		purpose, referral := splitReferral(sentence)
		for _, term := range scanner.Terms(purpose) {
			delete(denied, term)
			add(term, openingWeight)
		}
		for _, term := range scanner.Terms(referral) {
			if !document.Has(term) {
				denied[term] = true
			}
			add(term, openingWeight*referralWeight)
		}
	}
	if translated {
		translate(scanner, lexical.Glosses(skill.Name+"\n"+skill.Description), document.Add)
	}
	name = slices.DeleteFunc(name, func(term lexical.Term) bool { return term.Kind() == lexical.Pair || term.Kind() == lexical.Name })
	entry := indexed{document, name, denied}
	cache().Add(key, entry)
	return entry
}

// descriptionEnds puts each sentence of a description on a line of its own.
var descriptionEnds = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("\n", " ", ". ", "\n", "; ", "\n", "。", "\n", "；", "\n")
})

var (
	// What follows one of these is not the skill's job.
	denials = []string{" not for ", " not when ", " do not ", " don't ", " does not "}
	// A sentence with one of these is all about another skill: "For tests, see the testing skill."
	pointers = []string{" instead", " see ", "不适用", "不要用", "不用于", "请改用"}
)

// splitReferral parts a sentence into what the skill is for and what it is not for.
func splitReferral(sentence string) (purpose, referral string) {
	lower := " " + strings.ToLower(sentence)
	for _, denial := range denials {
		if i := strings.Index(lower, denial); i >= 0 {
			i = min(i, len(sentence)) // A few letters change their length with their case.
			return sentence[:i], sentence[i:]
		}
	}
	if slices.ContainsFunc(pointers, func(pointer string) bool { return strings.Contains(lower, pointer) }) {
		return "", sentence
	}
	return sentence, ""
}

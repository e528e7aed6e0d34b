package cue

import (
	"iter"
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/lexical"
)

// word numbers an English word or a Chinese character that the data files use. Zero is any other.
type word uint16

// maxWords bounds the vocabulary, so that tables can be indexed by word.
const maxWords = 1 << 12

// vocabulary numbers the words of the data files, so that matching compares numbers and not strings.
type vocabulary struct {
	english map[string]word
	han     [lexical.LastHan - lexical.FirstHan + 1]word
	size    word
	// phraseWords holds the words of each phrase after its first.
	phraseWords []word
}

// phrase is some words in a row. Every hook of Claude Code reads the data files anew, and most
// of that time would go on fresh memory, so a phrase is kept small: its later words lie in the vocabulary.
type phrase struct {
	first    word
	from, to uint16
}

func newVocabulary() *vocabulary {
	return &vocabulary{english: make(map[string]word, maxWords/2), phraseWords: make([]word, 0, 4*maxWords)}
}

func (v *vocabulary) rest(p phrase) []word { return v.phraseWords[p.from:p.to] }

// number returns the phrase that is spelt so, adding new words to the vocabulary.
func (v *vocabulary) number(spelling string) (p phrase) {
	p.from = uint16(len(v.phraseWords))
	add := func(w word) word {
		if w == 0 {
			v.size++
			w = v.size
		}
		if p.first == 0 {
			p.first = w
		} else {
			v.phraseWords = append(v.phraseWords, w)
		}
		return w
	}
	for part := ""; spelling != ""; {
		if part, spelling, _ = strings.Cut(spelling, "_"); !isAlphanumeric(part[0]) {
			for _, r := range part {
				v.han[r-lexical.FirstHan] = add(v.han[r-lexical.FirstHan])
			}
		} else if known := v.english[part]; add(known) != known {
			v.english[part] = v.size
		}
	}
	p.to = uint16(len(v.phraseWords))
	return p
}

// expand appends the phrases that a spelling such as need(s)_to stands for.
func (v *vocabulary) expand(list []phrase, spelling string) []phrase {
	before, rest, found := strings.Cut(spelling, "(")
	if !found {
		return append(list, v.number(spelling))
	}
	optional, after, _ := strings.Cut(rest, ")")
	return v.expand(v.expand(list, before+after), before+optional+after)
}

// statements yields the fields of each line of a data file. An indented line
// continues the one above, and # starts a comment. The yielded list is reused.
func statements(source string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var fields []string
		for line := range strings.Lines(source) {
			if !strings.HasPrefix(line, "  ") {
				if len(fields) > 0 && fields[0] != "#" && !yield(fields) {
					return
				}
				fields = fields[:0]
			}
			fields = slices.AppendSeq(fields, strings.FieldsSeq(line))
		}
		if len(fields) > 0 && fields[0] != "#" {
			yield(fields)
		}
	}
}

// follows reports whether words come next after tokens[0], within its sentence.
func follows(tokens []token, words []word) bool {
	for i, w := range words {
		// The last token is a stop, so this cannot run past the end.
		if next := &tokens[i+1]; next.word != w || next.marks&afterStop != 0 {
			return false
		}
	}
	return true
}

package lexical

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// stopChars are Chinese particles and question words. They still count within a Pair.
const stopChars = "的了是在什么哪吗呢吧啊和与及或之其这那个我你请把被"

var stopWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`a about also am an and any are as at be been being but by can could did do does
		doing for from had has have he her here him his how i if in into is it its just me my of on or our please s she
		should so some such t than that the their them then there these they this those to us very was we were what when
		where which who whom whose why will with would you your`) {
		words[word] = true
	}
	return words
})

// Among reports whether word is in a list that is separated by spaces.
// Unlike a map, such a list is a constant, and costs nothing when the program starts.
func Among(list, word string) bool {
	for from := 0; word != ""; from++ {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		from += at
		if end := from + len(word); (from == 0 || list[from-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// AppendLower appends a text in lower case. Unlike strings.ToLower, it is not slowed by one character outside ASCII.
func AppendLower(to []byte, text string) []byte {
	to = slices.Grow(to, len(text))
	for text != "" {
		// Eight characters of ASCII go at once. Each sum sets a byte's top bit if the byte is past that letter.
		const each, top = 0x0101010101010101, 0x8080808080808080
		if len(text) >= 8 {
			if eight := binary.LittleEndian.Uint64([]byte(text[:8])); eight&top == 0 {
				capitals := (eight + (0x80-'A')*each) &^ (eight + (0x7f-'Z')*each) & top
				to, text = binary.LittleEndian.AppendUint64(to, eight|capitals>>2), text[8:]
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(text)
		to, text = utf8.AppendRune(to, unicode.ToLower(r)), text[size:]
	}
	return to
}

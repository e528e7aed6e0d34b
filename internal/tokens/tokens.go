// Package tokens is the one ruler for text that a chat model reads: the o200k
// vocabulary, embedded. It is not DeepSeek's own, so only figures taken with
// this ruler on both sides can be compared.
//
// The encoder is slow, so it never sees a whole text. Count cuts the text into
// pieces of about a word, where a token would end anyway, and remembers the
// count of each piece.
package tokens

import (
	"hash/maphash"
	"math"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// MinBytesPerToken turns a threshold in tokens into one in bytes, under which
// a text is taken to be too small without being counted.
const MinBytesPerToken = 2

const (
	// maxPiece bounds one call to the encoder, which is quadratic in an unbroken run.
	maxPiece = 512
	// maxExact is how much of a text is counted; the rest is taken to be as dense.
	maxExact = 1 << 20
)

// Count returns the number of tokens in text.
func Count(text string) int {
	if len(text) > maxExact {
		return int(int64(Count(text[:maxExact])) * int64(len(text)) / maxExact)
	}
	// The books and the meter both count each result.
	return remembered(text, func(text string) int { return countUpTo(text, math.MaxInt) })
}

// countUpTo stops counting once it has reached the limit.
func countUpTo(text string, limit int) (total int) {
	for text != "" && total < limit {
		n := pieceLength(text)
		total, text = total+remembered(text[:n], encodedLength), text[n:]
	}
	return total
}

// AtLeast reports whether text has n tokens or more. It counts only where the length leaves doubt.
func AtLeast(text string, n int) bool {
	const maxBytesPerToken = 6
	if len(text) < n*MinBytesPerToken {
		return false
	}
	return len(text)-strings.Count(text, " ") >= n*maxBytesPerToken || countUpTo(text, n) >= n
}

// pieceLength ends a piece where the vocabulary's own splitter would end a
// token, so that the pieces' counts add up to the count of the whole.
func pieceLength(text string) int {
	end := min(len(text), maxPiece)
	for i := 1; i < end; i++ {
		before, c := text[i-1], text[i]
		if before > ' ' && c == ' ' && i+1 < len(text) && text[i+1] > ' ' ||
			before == '\n' && c > ' ' && c != '/' ||
			isAlphanumeric(before) && c < utf8.RuneSelf && !isAlphanumeric(c) && c != '\'' {
			return i
		}
	}
	for end < len(text) && end > maxPiece-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

func isAlphanumeric(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9'
}

// counted is a cache that holds no text and needs no lock. The low bits of a text's hash choose
// its slot, where the count takes their place beside the high bits. A newer text evicts an older one.
var (
	counted [1 << 17]atomic.Uint64
	seed    = maphash.MakeSeed()
)

func remembered(text string, count func(string) int) int {
	const countBits = 1<<22 - 1 // A byte that is not UTF-8 can be three tokens.
	hash := maphash.String(seed, text)
	slot, tag := &counted[hash%uint64(len(counted))], hash&^countBits
	if held := slot.Load(); held&^countBits == tag {
		return int(held & countBits)
	}
	n := count(text)
	slot.Store(tag | uint64(n))
	return n
}

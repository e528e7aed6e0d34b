package tokens

import (
	_ "embed"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// The library wants the vocabulary as a map, which for all 200,000 tokens takes 25 ms and 10 MB to fill. But it
// can only look up parts of the text that it is given. So before each text, the map is given the tokens that occur in it.

//go:generate go run ../../scripts/vocabulary

// tree holds every token, with a node for each of its bytes. The root is node 0, and a node's children are consecutive.
// First comes the byte of each node. Then come two numbers for each: its first child, and one more than the rank
// of the token that ends there, or else 0. A last number is the count of the nodes. Each number has three bytes. See NOTICE.
//
//go:embed o200k.bin
var tree string

const (
	numberBytes = 3
	// maxRanks is the size from which the map starts afresh.
	maxRanks = 10_000
)

func numberAt(offset int) int {
	return int(tree[offset]) | int(tree[offset+1])<<8 | int(tree[offset+2])<<16
}

// ranks is a part of the vocabulary. As a loader it stands in for the library's own, which downloads.
type ranks map[string]int

func (r ranks) LoadTiktokenBpe(string) (map[string]int, error) { return r, nil }

// addPrefixes adds the tokens with which text begins. Single bytes are left out: each is a token, whatever its rank.
func (r ranks) addPrefixes(text string) {
	nodes := numberAt(len(tree) - numberBytes)
	for at, end := nodes, 1; end <= len(text); end++ {
		first, next := numberAt(at), numberAt(at+2*numberBytes)
		child := strings.IndexByte(tree[first:next], text[end-1])
		if child < 0 {
			return
		}
		at = nodes + (first+child)*2*numberBytes
		if rank := numberAt(at+numberBytes) - 1; end > 1 && rank >= 0 && r[text[:end]] != rank {
			r[strings.Clone(text[:end])] = rank
		}
	}
}

var encoder struct {
	sync.Mutex
	*tiktoken.Tiktoken
	// ranks is the map that the library has kept.
	ranks ranks
}

// encodedLength has the library count the tokens of a short text.
func encodedLength(text string) int {
	encoder.Lock()
	defer encoder.Unlock()
	if encoder.Tiktoken == nil {
		encoder.ranks = ranks{}
		tiktoken.SetBpeLoader(encoder.ranks)
		encoder.Tiktoken, _ = tiktoken.GetEncoding(tiktoken.MODEL_O200K_BASE) // Only a loader can fail.
	}
	if !utf8.ValidString(text) {
		text = string([]rune(text)) // The library does the same.
	}
	if len(encoder.ranks) > maxRanks {
		clear(encoder.ranks)
	}
	for start := range len(text) {
		encoder.ranks.addPrefixes(text[start:])
	}
	return len(encoder.EncodeOrdinary(text))
}

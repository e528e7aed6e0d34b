// Package redact keeps secrets on this machine. It names the files whose text
// is never sent, masks secret values in any other text, and makes the Sealed
// values that are all the judge's transport accepts.
//
// Several finders each report where they see a secret, and the union of what they report is masked. A secret is found because it:
//
//   - is a live key, which is one that the program itself was given;
//   - is the value of a credential file that has been read (known.go, with entries.go and values.go);
//   - has a known shape, such as a vendor's prefix or a password's place in a URL (rules.go) or in a call (login.go);
//   - sits in a private key block (block.go), in a patch to a credential file (hunk.go), or in a Kubernetes Secret (manifest.go);
//   - follows a label, which is a name such as "password" (label.go, assign.go, nearby.go, and document.go for JSON);
//   - looks random (random.go);
//   - or may be in a dump of bytes, which no other finder can read (dump.go).
//
// The finders do not see colour codes (view.go).
//
// This guards against accidents, not against text that was disguised on purpose.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

const (
	markerStart = "[REDACTED:"
	// minLiveKey spares the stand-in keys of local servers, such as "ollama", which are ordinary words.
	minLiveKey = 8
	// maxPasses bounds the search for secrets that only the masking of a neighbour lays bare.
	maxPasses = 8
)

// Masker replaces secrets by [REDACTED:<kind>]. It is safe for concurrent use.
type Masker struct {
	live  []string
	known *Known
}

// New returns a Masker that also hides these keys, whatever they look like.
func New(liveKeys ...string) *Masker {
	m := &Masker{}
	for _, key := range liveKeys {
		if key = strings.TrimSpace(key); len(key) >= minLiveKey {
			m.live = append(m.live, key)
		}
	}
	return m
}

// Knowing returns a Masker that also hides whatever known holds at the time of masking.
func (m *Masker) Knowing(known *Known) *Masker { return &Masker{m.live, known} }

// span is a secret's place in a text. With no kind it continues the secret
// before it, and is removed without a marker of its own.
type span struct {
	start, end int
	kind       string
}

// Text returns text with its secrets masked, and how many there were. Every
// line stays where it was, and masking the result again changes nothing.
func (m *Masker) Text(text string) (masked string, count int) {
	for range maxPasses {
		spans := outsideMarkers(text, merge(m.find(text)))
		if len(spans) == 0 {
			break
		}
		var n int
		text, n = replace(text, spans)
		count += n
	}
	return text, count
}

// find runs the finders. The most telling come first, because of two spans with one start the first names the kind.
func (m *Masker) find(text string) []span {
	var spans []span
	plain := uncoloured(text)
	for _, key := range m.live {
		for start := range occurrences(plain.text, key) {
			spans = append(spans, span{start, start + len(key), "live-key"})
		}
	}
	spans = slices.Concat(spans, findCredentialHunks(plain.text), findUnknown(plain.text), findVariables(plain.text))
	spans = append(spans, findManifestValues(plain.text)...)
	if m.known != nil {
		spans = append(spans, m.known.find(plain.text)...)
	}
	return plain.inOriginal(append(spans, findDumps(plain.text)...))
}

// findUnknown runs the finders that go by a value's looks and its neighbours.
func findUnknown(text string) []span {
	return slices.Concat(findKeyBlocks(text), findByKeyword(text), findRandom(text))
}

func occurrences(text, part string) func(yield func(start int) bool) {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(part) {
			i := strings.Index(text[from:], part)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// merge orders spans and joins those that overlap.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// outsideMarkers drops the spans that lie within a marker, and widens the rest
// so that none cuts a marker in two.
func outsideMarkers(text string, spans []span) []span {
	var kept []span
	for _, s := range spans {
		start, end := markerAround(text, s.start)
		if s.end <= end {
			continue
		}
		_, last := markerAround(text, s.end-1)
		kept = append(kept, span{start, max(s.end, last), s.kind})
	}
	return merge(kept)
}

// markerAround returns the bounds of the marker that covers position i, or i twice.
func markerAround(text string, i int) (start, end int) {
	const longest = 64
	from := max(0, i-longest)
	start = from + strings.LastIndex(text[from:min(len(text), i+len(markerStart))], markerStart)
	if start < from {
		return i, i
	}
	end = skip(text, start+len(markerStart), func(c byte) bool { return isLower(c) || isDigit(c) || c == '-' })
	if end < i || end-start >= longest || !strings.HasPrefix(text[end:], "]") {
		return i, i
	}
	return start, end + 1
}

// replace puts a marker in the place of each span, and keeps the line breaks that were in it.
func replace(text string, spans []span) (masked string, count int) {
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start])
		if s.kind != "" {
			out.WriteString(markerStart + s.kind + "]")
			count++
		}
		out.WriteString(strings.Repeat("\n", strings.Count(text[s.start:s.end], "\n")))
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String(), count
}

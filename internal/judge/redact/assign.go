package redact

// A label's value is looked for in four places, in turn: in a variable's fallback (fallback.go); directly after the label,
// as in an assignment (this file); among the next few words; and in the column that the label heads (both in nearby.go).
// The weaker the label and the looser its tie to the value, the more the value itself must look like a secret.

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"dsh-jev-sidecar/internal/lexical"
)

// separator matches what stands between a label and its value. Its first group
// is set for an assignment; the rest are looser, as in a sentence or a call.
var separator = sync.OnceValue(func() *regexp.Regexp {
	const (
		closing  = `(?:\\?["'` + "`" + `]|\*\*)?[\])]?[ \t]*`
		typeName = `(?::[ \t]*&?[A-Za-z][\w.<>\[\]]*[ \t]+=[ \t]|string[ \t]*=)`
		// pair matches a "value" attribute or member, as in XML and Kubernetes. A line may open with its number or a diff's sign.
		pair = `,?\s*(?:(?:Line )?\d+:\s+|[-+]\s*)?"?value"?[ \t]*[:=]`
		// block matches the start of YAML's block scalar, a here-document or a long string, whose value is on the next line.
		block = `[:=][ \t]*(?:[|>][-+]?|<<[-~<]?["']?\w+["']?|"""|''')\r?\n(?:\d+:|[-+])?`
	)
	return regexp.MustCompile(`^` + closing + `(?:(` + typeName + `|` + pair + `|` + block + `|:=|=>|\?=|[:=]|：|＝|%3[Dd])(?:\*\*)?` +
		`|!==?|[>,(|]|(?:is|was)\b:?|\p{Han}{0,3}[是为成]了?[:：]?|)[ \t]*`)
})

// findLabelled looks for the value of the name around the keyword text[from:to].
// It also returns the position up to which it has dealt with the text.
func findLabelled(text string, from, to int) (found []span, done int) {
	const longestName = 80
	if isInName(text[to-1]) && isInName(text[from]) {
		from, to = skipBack(text, from, isInName), skip(text, to, isInName)
	}
	if to-from > longestName || strings.HasSuffix(text[:from], markerStart) {
		return nil, to
	}
	strength := labelOf(text[from:to])
	if strength == noLabel {
		return nil, to
	}
	if strings.HasPrefix(text[from:], "PASS=") { // This is a shell's variable, and not a test's verdict.
		strength = passLabel
	}
	if from > 1 && text[from-1] == ' ' && strength < strongLabel { // The label may have two words, as in "API key".
		if before := skipBack(text, from-1, isLetter); lexical.Among("api access secret private app auth", strings.ToLower(text[before:from-1])) {
			strength = max(strength, labelOf(text[before:to]))
		}
	}
	if value, ok := fallbackValue(text, from, to, strength); ok {
		return []span{value}, value.end
	}
	if value, ok := assignedValue(text, from, to, strength); ok && !isPublic(text[from:to], text[value.start:value.end]) {
		return []span{value}, value.end
	}
	if value, ok := nearbyValue(text, to, strength); ok && !isPublic(text[from:to], text[value.start:value.end]) {
		return []span{value}, to
	}
	if strength == strongLabel {
		return columnValues(text, from, to), to
	}
	return nil, to
}

var publicPatterns = sync.OnceValue(func() (p struct{ uuid, pointer *regexp.Regexp }) {
	p.uuid = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\d-)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$`)
	p.pointer = regexp.MustCompile(`^0x[\da-f]{8,12}$`)
	return p
})

// isPublic knows two things that look generated and fill agents' logs: the UUID of a session, and an address in a stack trace.
func isPublic(name, value string) bool {
	isSession := strings.Contains(strings.ToLower(name), "session") && labelOf(name) == faintLabel && !slices.Contains(wordsOf(name), "key")
	return isSession && publicPatterns().uuid.MatchString(value) || strings.HasPrefix(value, "0x") && publicPatterns().pointer.MatchString(value)
}

// assignedValue returns the secret that directly follows the name text[from:to], if one does.
func assignedValue(text string, from, to int, strength label) (span, bool) {
	const longestSeparator = 120
	groups := separator().FindStringSubmatchIndex(text[to:min(len(text), to+longestSeparator)])
	at := to + groups[1]
	between := strings.TrimSpace(text[to:at])
	isFlag := strings.HasPrefix(text[from:], "--") && between == ""
	isElement := between == ">" && from > 0 && anyOf("<:")(text[from-1])
	assigned := groups[2] >= 0 || isFlag || isElement
	if strings.HasSuffix(between, "=") && strings.HasPrefix(text[at:], "=") { // This is a comparison.
		at, assigned = skip(text, at, anyOf("= ")), false
	}

	start, end, quoted := valueAt(text, at, assigned && !isFlag && !isElement)
	value := text[start:end]
	secret := strength.covers(value)
	switch {
	case !secret:
	case !quoted && isCode(value, text[end:]):
		secret = false
	case !assigned && !quoted && isAssignment(value):
		secret = false
	case !assigned:
		isName := labelOf(value) != noLabel && !looksChosen(value) || strings.Contains(value, " ")
		// After an English label and a mere space, a number is a count or a year.
		isNumber := between == "" && isInName(text[from]) && !isLetter(value[0])
		secret = looksGenerated(value) || !isName && !isNumber && len(value) >= 6 && count(value, isDigit) > 0
	case !quoted && count(value, isInName) == len(value) && count(value, isDigit) == 0:
		// A plain word is a value only where it is all that follows, and is not the name again.
		rest := text[skip(text, end, isBlank):]
		alone := rest == "" || anyOf("\r\n#")(rest[0]) || isElement || isFlag || text[at-1] == '=' && !anyOf(",)")(rest[0])
		secret = looksGenerated(value) || alone && !strings.HasSuffix(strings.ToLower(text[from:to]), strings.ToLower(value))
	}
	if secret && end-at >= longestValue {
		end = skip(text, end, isInWord)
	}
	return span{start, end, "secret"}, secret
}

// isAssignment reports whether a word is another name with its value, as the next field of a log's line is.
func isAssignment(word string) bool {
	name, value, _ := strings.Cut(word, "=")
	return strings.Trim(value, "=") != "" && count(name, isInName) == len(name) && count(name, isDigit) == 0
}

// longestValue is how much of a value is examined. Without a limit, a line full of labels would take quadratic time.
const longestValue = 256

// valueAt returns the bounds of the value that begins at i. A value that ends
// its line may hold any punctuation if free is set; others end at a delimiter.
func valueAt(text string, i int, free bool) (start, end int, quoted bool) {
	text = text[:min(len(text), i+longestValue)]
	opening := i
	if i+1 < len(text) && anyOf(`\[bru`)(text[i]) && isQuote(text[i+1]) {
		opening++ // The quote is escaped, or opens the first item of a list, or has a prefix such as b"...".
	}
	for _, quotes := range [][2]string{{`"`, `"`}, {`'`, `'`}, {"`", "`"}, {"“", "”"}, {"「", "」"}} {
		if !strings.HasPrefix(text[opening:], quotes[0]) {
			continue
		}
		closing := quotes[1]
		if text[i] == '\\' {
			closing = `\` + closing
		}
		start = opening + len(quotes[0])
		for end = start; end < len(text) && isInLine(text[end]) && !strings.HasPrefix(text[end:], closing); end++ {
			if text[end] == '\\' && end+1 < len(text) && isInLine(text[end+1]) {
				end++
			}
		}
		return start, end, true
	}
	// An accented or Cyrillic letter belongs to the value; Chinese is the sentence around it.
	const firstThreeByteRune = 0x800
	end = len(text) - len(strings.TrimLeftFunc(text[i:], func(r rune) bool {
		return r < utf8.RuneSelf && isInWord(byte(r)) || r >= utf8.RuneSelf && r < firstThreeByteRune && unicode.IsLetter(r)
	}))
	endsLine := end == len(text) || !isInLine(text[end])
	if !free || !endsLine || strings.Contains(text[i:end], "=") {
		end = skip(text[:end], i, func(c byte) bool { return !anyOf(`,;&<\`)(c) })
	}
	return i, max(i, skipBack(text, end, anyOf(`,;.:)]}\`))), false
}

// isCode reports whether an unquoted value is an expression or a path.
func isCode(value, rest string) bool {
	value = strings.TrimLeft(value, "&*!@:")
	if value == "" || anyOf("([{-=<>|.?")(value[0]) || strings.HasPrefix(value, "~/") {
		return true
	}
	if value[0] == '/' {
		return !looksRandom(value)
	}
	head := skip(value, 0, func(c byte) bool { return isAlphanumeric(c) || anyOf("_.:$?")(c) })
	if isDigit(value[0]) || looksGenerated(value[:head]) {
		return false
	}
	if head < len(value) {
		return anyOf("([{<")(value[head]) || strings.HasPrefix(value[head:], "->")
	}
	return strings.HasPrefix(rest, "(") || strings.ContainsAny(value, ".:") && count(value, isDigit) == 0
}

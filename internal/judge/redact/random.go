package redact

// Three tests say how much a word looks like a secret. From the strictest: looksRandom needs no
// label at all, looksGenerated needs one to vouch for it, and looksChosen knows passwords that people make up.

import (
	"strings"

	"dsh-jev-sidecar/internal/lexical"
)

const (
	// minRandom is the length from which letters and digits can be told from an identifier.
	minRandom = 20
	// minOneCase is that length for text with letters of only one case.
	minOneCase = 32
	// passwordSigns are common in passwords and rare in names.
	passwordSigns = "!@#$%^*+?"
)

// findRandom finds keys of no known vendor and with no label. Commit ids, UUIDs
// and checksums are left alone: they are everywhere, and tasks refer to them.
func findRandom(text string) []span {
	var spans []span
	for i := 0; i+minRandom <= len(text); i++ {
		// Reading back from where the shortest key would end passes over most bytes of a text.
		if start := i + skipBack(text[i:], minRandom, isBase64); start > i {
			i = start - 1
			continue
		}
		start := i
		if i = skip(text, i, isBase64); isPublicDigest(text[max(0, start-8):i]) || followsID(text[:start]) {
			continue
		}
		if start > 0 && anyOf(`\%`)(text[start-1]) {
			start++ // The rest of an escape is not the key's.
		}
		if token := text[start:i]; looksRandom(token) && count(token, isAlphanumeric) >= len(token)*7/8 {
			spans = append(spans, span{start, skip(text, i, anyOf("=")), "token"})
			continue
		}
		for part := range strings.SplitSeq(text[start:i], "/") {
			if hasRandomBody(part) {
				spans = append(spans, span{start, start + len(part), "token"})
			}
			start += len(part) + 1
		}
	}
	return spans
}

// isPublicDigest recognises lock files' checksums and inline images by how they begin.
func isPublicDigest(text string) bool {
	head := text[:min(len(text), 16)]
	for _, label := range []string{"h1:", "sha1-", "sha256-", "sha384-", "sha512-", "SHA256:", "base64,"} {
		if strings.Contains(head, label) {
			return true
		}
	}
	return false
}

// followsID reports whether a text ends with the name of a JSON member, such as "id" or "requestId", that only tells things apart.
func followsID(before string) bool {
	name := strings.TrimRight(before, `\": `)
	if !strings.Contains(before[len(name):], `":`) {
		return false
	}
	words := wordsOf(name[skipBack(name, len(name), isInName):])
	return len(words) > 0 && words[len(words)-1] == "id"
}

// hasRandomBody reports whether a word such as acme_live_<body> has a generated part.
func hasRandomBody(word string) bool {
	const publicPrefixes = "md sha git rev commit hash id req"
	for i := 0; i < len(word); i++ {
		start := i
		i = skip(word, i, isAlphanumeric)
		body := word[start:i]
		if looksRandom(body) {
			return true
		}
		if len(body) < minOneCase || !looksGenerated(body) {
			continue
		}
		// Bare hexadecimal is a digest, unless a short prefix makes it some vendor's key.
		prefix := wordsOf(word[:start])
		isPrefixed := len(prefix) > 0 && (word[start-1] == '_' || start <= 5) && !lexical.Among(publicPrefixes, prefix[len(prefix)-1])
		if isPrefixed || count(body, isHex) < len(body)-2 && !isWordy(body) {
			return true
		}
	}
	return false
}

// looksRandom reports whether text mixes both letter cases as only chance does.
func looksRandom(text string) bool {
	n, rises := len(text), 0
	for i := 1; i < n; i++ {
		if isLower(text[i-1]) && isUpper(text[i]) {
			rises++
		}
	}
	return n >= minRandom && rises >= max(1, n/24) && count(text, isUpper) >= n/8 && classChanges(text) >= n/5 &&
		!isWordy(text) && !isIdentifier(text)
}

// looksGenerated reports whether text changes between letters and digits too often to be a word or an identifier.
func looksGenerated(text string) bool {
	n, changes := len(text), classChanges(text)
	switch {
	case n >= 16 && changes > 0 && count(text, isHex) == n:
		return true
	case n < 8 || changes < 3 || count(text, isLetter) == n && n < 16 || n >= 16 && isIdentifier(text):
		return false
	case isWordy(text): // This is an identifier, unless it is too long for one or too broken by digits.
		return n >= minOneCase && count(text, isUpper) == 0 && count(text, isAlphanumeric) >= n-2 || count(text, isDigit) > 0 && changes >= n/4
	}
	return changes >= n/8
}

// looksChosen reports whether text looks like a password that a person made up.
func looksChosen(text string) bool {
	const standards = "sha aes rsa pbkdf argon base utf iso rfc cve http tls ecdsa ed secp chacha hmac pkcs uint int float python v"
	digits := count(text, isDigit)
	if len(text) < 8 || digits == 0 || count(text, isLetter) < 2 || strings.Contains(text, "/") || lexical.Among(standards, wordsOf(text)[0]) {
		return false
	}
	return digits >= 2 || strings.ContainsAny(text, passwordSigns) || meetsPolicy(text)
}

// isChosenWord is looksChosen for a place in which a sentence or an address may stand as well.
func isChosenWord(text string) bool {
	return looksChosen(text) && !strings.Contains(text, " ") && !isAddress(text)
}

// meetsPolicy reports whether text has what sign-up forms ask for: a capital, a small letter, a digit and a sign.
func meetsPolicy(text string) bool {
	return count(text, isDigit) > 0 && count(text, isUpper) > 0 && count(text, isLower) > 0 && count(text, isAlphanumeric) < len(text)
}

// isIdentifier reports whether text is words in camel case. Chance would give digits, or more letters that stand alone.
func isIdentifier(text string) bool {
	if count(text, isDigit) > 0 {
		return false
	}
	words, short := wordsOf(text), 0
	for _, word := range words {
		if len(word) < 3 || count(word, anyOf("aeiouy")) == 0 {
			short += len(word)
		}
	}
	return short*5 <= len(text) && len(words)*3 <= len(text)
}

// classChanges counts the steps between digits, capitals and small letters,
// except from a capital to a small letter, which is how words begin.
func classChanges(text string) (n int) {
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if isAlphanumeric(a) && isAlphanumeric(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			n++
		}
	}
	return n
}

// isWordy reports whether much of text is in pronounceable runs of small letters.
func isWordy(text string) bool {
	inWords := 0
	for i := 0; i < len(text); i++ {
		start := i
		if i = skip(text, i, isLower); i-start >= 3 && count(text[start:i], anyOf("aeiouy"))*5 >= i-start {
			inWords += i - start
		}
	}
	return inWords*100 >= len(text)*40
}

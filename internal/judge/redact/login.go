package redact

// A password often has no label beside it, and is known by its position: after the account in a
// call that logs in, in the column that an INSERT names, or between the account and the host.
// Each finder here is given the place of a keyword, and also returns how far it has read.

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"dsh-jev-sidecar/internal/lexical"
)

// stockAccounts are the names with which databases and devices come.
const stockAccounts = "root admin administrator sa postgres system sys scott guest user username"

// argument is an item of a list in brackets. Its span is that of the first string in it, if it has one.
type argument struct {
	span
	text string
}

func (a argument) isLiteral() bool { return a.end > a.start && len(a.text) <= a.end-a.start+len(`b""`) }

// argumentsAt splits the list whose bracket is text[open], and returns where it ends. A list that does not end has no items.
func argumentsAt(text string, open int) (items []argument, end int) {
	const longest = 2000
	text = text[:min(len(text), open+longest)]
	var item argument
	for i, from, depth := open+1, open+1, 0; i < len(text); i++ {
		switch c := text[i]; {
		case isQuote(c):
			start := i + 1
			// SQL doubles a quote where other languages put a backslash before it.
			for i++; i < len(text) && (text[i] != c || strings.HasPrefix(text[i+1:], string(c))); i++ {
				if text[i] == '\\' || text[i] == c {
					i++
				}
			}
			if item.start == 0 {
				item.span = span{start, min(i, len(text)), "password"}
			}
		case anyOf("([{")(c):
			depth++
		case depth > 0 && anyOf(")]}")(c):
			depth--
		case depth == 0 && (c == ',' || c == ')'):
			item.text = strings.Trim(text[from:i], " \t\r\n+-") // The list may be in a diff.
			if items, item, from = append(items, item), (argument{}), i+1; c == ')' {
				return items, from
			}
		}
	}
	return nil, len(text)
}

// findInCall reads a call such as connect("db", "root", "tulip").
func findInCall(text string, at int) (found []span, done int) {
	done = skip(text, at, isInName)
	if !strings.HasPrefix(text[done:], "(") {
		return nil, done
	}
	connects := strings.Contains(strings.ToLower(text[at:done]), "connect")
	items, end := argumentsAt(text, done)
	if items == nil {
		return nil, end
	}
	for i := 1; i < len(items); i++ {
		value, before := text[items[i].start:items[i].end], items[i-1]
		if !items[i].isLiteral() || isPlaceholder(value) || isAddress(value) || namesAccount(value) {
			continue
		}
		isThird := connects && i == 2 && before.isLiteral() && skip(text, before.start, isInName) == before.end
		if isChosenWord(value) || !strings.Contains(value, " ") && (isThird || namesAccount(before.text)) {
			found = append(found, items[i].span)
		}
	}
	return found, done
}

// namesAccount reports whether an argument is a stock account, or a variable that holds an account's name.
func namesAccount(argument string) bool {
	if words := wordsOf(argument); len(words) > 1 && !isQuote(argument[0]) && !strings.ContainsAny(argument, " (") {
		return lexical.Among("user username", words[len(words)-1])
	}
	return lexical.Among(stockAccounts, strings.Trim(argument, `"'$`))
}

// longestHead bounds what stands before the rows of an SQL statement.
const longestHead = 1000

var sqlPatterns = sync.OnceValue(func() (p struct{ insert, nextRow, copy *regexp.Regexp }) {
	const lineStart = `(?:\s|\n[-+]|\n\d+:|["'+\\])*` // The statement may be in a diff, a read or a string of several lines.
	p.insert = regexp.MustCompile(`(?i)^into\s+([^\s(]+)` + lineStart + `(?:\(([^()]*)\))?` + lineStart + `values?`)
	p.nextRow = regexp.MustCompile(`^,?` + lineStart + `\(`)
	p.copy = regexp.MustCompile(`(?i)^copy \S+ \(([^()]*)\) from stdin.*\n`)
	return p
})

// findInInsert reads "INTO users (name, password) VALUES (...), (...)". A dump names no columns, so there the value must tell.
func findInInsert(text string, at int) (found []span, done int) {
	const longestGap = 80
	head := sqlPatterns().insert.FindStringSubmatch(text[at:min(len(text), at+longestHead)])
	if head == nil {
		return nil, at
	}
	labels := columnLabels(head[2])
	holdsAccounts := head[2] == "" && slices.ContainsFunc(wordsOf(head[1]), func(word string) bool {
		return lexical.Among("user account login admin member credential", strings.TrimSuffix(word, "s"))
	})
	for done = at + len(head[0]); ; {
		gap := sqlPatterns().nextRow.FindString(text[done:min(len(text), done+longestGap)])
		if gap == "" {
			return found, done
		}
		var row []argument
		row, done = argumentsAt(text, done+len(gap)-1)
		for i, cell := range row {
			value := text[cell.start:cell.end]
			if i < len(labels) && labels[i].covers(value) || holdsAccounts && isChosenWord(value) {
				found = append(found, cell.span)
			}
		}
	}
}

// findInCopy reads the rows that follow "COPY users (name, password) FROM stdin;" in a dump of PostgreSQL's.
func findInCopy(text string, at int) (found []span, done int) {
	head := sqlPatterns().copy.FindStringSubmatch(text[at:min(len(text), at+longestHead)])
	if head == nil {
		return nil, at
	}
	labels := columnLabels(head[1])
	done = at + len(head[0])
	for row := range strings.Lines(text[done:]) {
		cells := strings.Split(row, "\t")
		if len(cells) != len(labels) || strings.HasPrefix(row, `\.`) {
			break
		}
		for i, cell := range cells {
			if value := strings.TrimRight(cell, "\r\n"); labels[i].covers(value) {
				found = append(found, span{done, done + len(value), "password"})
			}
			done += len(cell) + len("\t")
		}
		done -= len("\t")
	}
	return found, done
}

func columnLabels(columns string) (labels []label) {
	for column := range strings.SplitSeq(columns, ",") {
		labels = append(labels, labelOf(column))
	}
	return labels
}

// findBeforeHost reads "scott/tulip24@db" and "bob:tulip24@db". A package or an image at a version has the same shape.
func findBeforeHost(text string, at int) (found []span, done int) {
	const longest = 100
	if at == 0 || !isInWord(text[at-1]) || at+1 == len(text) || !isInWord(text[at+1]) {
		return nil, at
	}
	from := max(0, at-longest)
	from += skipBack(text[from:], at-from, func(c byte) bool { return isInWord(c) && !anyOf("=(,")(c) })
	start := skip(text, from, isInName) + 1
	if start <= from+1 || start >= at || !anyOf("/:")(text[start-1]) || strings.ContainsAny(text[start:at], "/:") {
		return nil, at
	}
	account, password, host := text[from:start-1], text[start:at], text[at+1:skip(text, at+1, isAlphanumeric)]
	isVersion := lexical.Among("latest next main master sha256", host) || host != "" && count(strings.TrimPrefix(host, "v"), isLetter) == 0 &&
		!isAddress(text[at+1:skip(text, at+1, anyOf("0123456789."))])
	isStock := lexical.Among(stockAccounts, strings.ToLower(account)) && text[start-1] == '/'
	if isVersion || isPlaceholder(password) || account == "mailto" || !isStock && !looksChosen(password) {
		return nil, at
	}
	return []span{{start, at, "url-password"}}, at
}

// findNearLogin reads a sentence or a command about logging in, in which any word that is plainly a password is one.
func findNearLogin(text string, at int) (found []span, done int) {
	const reach = 60
	from := max(0, at-reach)
	from += skipBack(text[from:], at-from, isInLine)
	done = skip(text[:min(len(text), at+reach)], at, isInLine)
	for i := from; i < done; i++ {
		start := i
		i = skip(text, i, isInLooseValue)
		if word := strings.TrimRight(text[start:i], "."); isPlainlyPassword(word) && !isCode(word, text[i:]) {
			found = append(found, span{start, start + len(word), "password"})
		}
	}
	return found, done - reach/2
}

// isPlainlyPassword leaves out the other things that mix letters and digits in a sentence: commits, versions, dates and names in code.
func isPlainlyPassword(word string) bool {
	const keyDigits, shortestStem = 32, 4
	stem := skip(word, 0, isLetter)
	isWordAndNumber := stem >= shortestStem && skip(word, stem, isDigit) == len(word) && count(word, isHex) < len(word) && isLower(word[1])
	return len(word) == keyDigits && count(word, isHex) == keyDigits || isChosenWord(word) && (meetsPolicy(word) || isWordAndNumber)
}

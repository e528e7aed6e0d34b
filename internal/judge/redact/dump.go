package redact

// A dump, such as od and xxd print, spells out bytes one cell at a time, so no other finder can read a secret in it.
// It is of little use to a judge either. So whatever has the shape of a dump is masked, secret or not.
//
// A row is a run of cells that follows an offset, or that plainly spells something. The first and the last row of a
// dump may be too short to tell, so a line of cells beside a row is a row too.

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"dsh-jev-sidecar/internal/lexical"
)

// findDumps finds the rows of dumps, with the column of text that may stand beside them.
func findDumps(text string) (spans []span) {
	done := 0
	for at := nextCells(text, 0); at < len(text); at = nextCells(text, at) {
		line := span{start: skipBack(text, at, isInLine), end: skip(text, at, isInLine)}
		rows := rowsIn(text, line)
		if at = line.end; rows == nil {
			continue
		}
		for start := line.start; ; {
			end := skipBack(text, start, anyOf("\r\n"))
			start = skipBack(text, end, isInLine)
			row, ok := lineOfCells(text, span{start: start, end: end})
			if !ok || start < done {
				break
			}
			spans = append(spans, row)
		}
		for spans = append(spans, rows...); ; {
			start := skip(text, at, anyOf("\r\n"))
			row, ok := lineOfCells(text, span{start: start, end: skip(text, start, isInLine)})
			if !ok {
				break
			}
			spans, at = append(spans, row), row.end
		}
		done = at
	}
	return spans
}

// nextCells returns the next place that may lie in a row: a stretch with no two neighbours that make a word, and with
// more in it than a line's number and indentation. It reads each stretch from its end, and so skips most bytes of other text.
func nextCells(text string, from int) int {
	const shortest, fewestSigns = len("t u l i p s"), len("tulips")
	divides := func(i int) bool {
		a, b := text[i-1], text[i]
		return b == '\n' || a > ' ' && b > ' ' && a != '\\' && (!inNumbers[a] || !inNumbers[b])
	}
	for end := from + shortest - 1; end < len(text); end = from + shortest - 1 {
		start := end
		for start > from && !divides(start) {
			start--
		}
		if start > from {
			from = start
			continue
		}
		for end < len(text) && !divides(end) {
			end++
		}
		if count(text[from:end], isAlphanumeric) >= fewestSigns {
			return from + 1
		}
		from = end
	}
	return len(text)
}

// inNumbers has the bytes of numbers and of what joins them.
var inNumbers = func() (table [256]bool) {
	for c := range table {
		table[c] = isHex(byte(c)) || anyOf("x,:-")(byte(c))
	}
	return table
}()

// rowsIn returns the rows in a line. There may be several, as when a dump is inside a string of JSON.
func rowsIn(text string, line span) (rows []span) {
	const widestPadding = 64
	var cells []string
	var run span
	finish := func() {
		if len(cells) > 0 && (followsOffset(text[run.start:run.end], cells) || spellsSomething(cells)) {
			if !strings.Contains(text[run.start:run.end], ", ") || isOffset(cells[0]) { // A list has no column of text.
				run.end = min(line.end, run.end+(run.end-run.start)+widestPadding)
			}
			rows = append(rows, run)
		}
		cells = cells[:0]
	}
	for word := range cellsAndWords(text, line) {
		if word.kind == "" {
			finish()
			continue
		}
		if cell := text[word.start:word.end]; len(cells) == 0 || isOffset(cell) && !slices.ContainsFunc(cells, isOffset) && len(cells) < 3 {
			run, cells = word, cells[:0] // What stands before an offset is a line's number or a diff's sign.
		}
		run.end, cells = word.end, append(cells, text[word.start:word.end])
	}
	finish()
	return rows
}

// lineOfCells returns a line from its first cell on, if it opens with an offset or at least half of its words are cells.
func lineOfCells(text string, line span) (row span, ok bool) {
	cells, others, numbered := 0, 0, false
	for word := range cellsAndWords(text, line) {
		if word.kind == "" {
			others++
			continue
		}
		if cells++; cells == 1 {
			row = span{word.start, line.end, word.kind}
		}
		numbered = numbered || cells <= 2 && isOffset(text[word.start:word.end])
	}
	return row, cells > 0 && (cells >= others || numbered) && !strings.Contains(text[line.start:line.end], markerStart+"dump]")
}

// cellsAndWords divides a line into words. Those that could be a dump's cells or offsets have a kind.
func cellsAndWords(text string, line span) iter.Seq[span] {
	const controls = "sp nl cr ht nul esc del bs **"
	return func(yield func(span) bool) {
		text := text[:line.end]
		for i := skip(text, line.start, isBlank); i < len(text); i = skip(text, i, isBlank) {
			word := span{i, skip(text, i, func(c byte) bool { return !isBlank(c) }), "dump"}
			i = word.end
			if whole := strings.TrimLeft(text[word.start:i], `\`); len(whole) <= 1 || len(whole) <= len("nul") && lexical.Among(controls, whole) {
				if !yield(word) {
					return
				}
				continue
			}
			// Numbers may be joined by commas or bars, and a list's brackets or a file's name may be glued to them.
			for from := word.start; from < i; from = skip(text[:i], word.end, func(c byte) bool { return !isAlphanumeric(c) }) {
				if from > word.start && strings.HasPrefix(text[from-1:], `\n`) { // The dump is in a string, and this ends a row.
					from++
				}
				if word = (span{from, skip(text, from, isAlphanumeric), ""}); word.end == from {
					continue
				}
				if isNumber(text[from:word.end], text[word.end:]) {
					word.kind = "dump"
				}
				if !yield(word) {
					return
				}
			}
		}
	}
}

// isNumber reports whether a part of a word is a number in its own right, and not a piece of a path, a name or a UUID.
func isNumber(part, rest string) bool {
	digits := strings.TrimPrefix(part, "0x")
	if digits == "" || count(digits, isHex) < len(digits) || len(part) == 1 && isLetter(part[0]) {
		return false
	}
	return rest == "" || !anyOf("/_.")(rest[0]) && (rest[0] != '-' || len(part) == 2)
}

// isOffset knows an offset by the zeros that pad it.
func isOffset(word string) bool {
	return len(word) >= 6 && len(word) <= 16 && strings.HasPrefix(word, "00")
}

// followsOffset reports whether a run is an offset and then many cells, or a few of one width. The wider they are, the fewer a row has.
func followsOffset(run string, cells []string) bool {
	const wide, many = 8, 8
	if len(cells) < 2 || !isOffset(cells[0]) {
		return false
	}
	width, alike := len(cells[1]), 1
	for 1+alike < len(cells) && len(cells[1+alike]) == width {
		alike++
	}
	return alike >= 3 || len(cells) > many || alike == 2 && width >= wide || width%2 == 0 && strings.HasPrefix(run[len(cells[0]):], ": ")
}

func spellsSomething(cells []string) bool {
	const fewestPairs = 16
	pairs := 0
	for _, cell := range cells {
		if len(cell) == 2 && count(cell, isHex) == 2 {
			pairs++
		}
	}
	isBinary := pairs >= fewestPairs && slices.ContainsFunc(cells, func(cell string) bool { return len(cell) == 2 && isLetter(cell[0]) })
	return isBinary || spellsLetters(cells) || slices.ContainsFunc([]int{16, 10, 8, 2}, func(base int) bool { return spellsCodes(cells, base) })
}

// spellsLetters reports whether cells hold a word with its characters set apart. A formula has a sign after each of its letters.
func spellsLetters(cells []string) bool {
	const fewestSteps = 5
	steps, letters := 0, 0
	for i := 1; i < len(cells); i++ {
		a, b := cells[i-1], cells[i]
		// Counting up, as in "a b c", spells nothing.
		if len(a) == 1 && len(b) == 1 && isAlphanumeric(a[0]) && isAlphanumeric(b[0]) && b[0]-a[0] > 1 {
			steps, letters = steps+1, letters+count(b, isLetter)
		}
	}
	return steps >= fewestSteps && letters >= 2
}

// spellsCodes reports whether a stretch of cells, read as numbers in a base, holds the codes of some text.
func spellsCodes(cells []string, base int) bool {
	const fewestBytes, fewestInWideCells = 7, 10
	var spelt []byte
	for _, cell := range cells {
		digits, before := strings.TrimPrefix(cell, "0x"), len(spelt)
		for len(digits) > 0 {
			width := min(len(digits), 16)
			n, err := strconv.ParseUint(digits[:width], base, 64)
			for digits = digits[width:]; isInText(byte(n)); n >>= 8 {
				spelt = append(spelt, byte(n))
			}
			if err != nil || n > 0 {
				spelt, before = spelt[:0], 0
			}
		}
		fewest := fewestBytes
		if len(spelt) > before+1 {
			fewest = fewestInWideCells
		}
		if len(spelt) >= fewest && isTextLike(string(spelt[max(0, len(spelt)-2*fewest):])) {
			return true
		}
	}
	return false
}

func isInText(c byte) bool { return c > ' ' && c < 0x7f || isBlank(c) || !isInLine(c) }

// isTextLike tells text from measurements that happen to be the codes of characters, which often rise, fall or repeat.
func isTextLike(text string) bool {
	codes := []byte(text)
	slices.Reverse(codes)
	isOrdered := slices.IsSorted(codes) || slices.IsSorted([]byte(text))
	slices.Sort(codes)
	return !isOrdered && 2*len(slices.Compact(codes)) > len(text) && 3*count(text, isLetter) >= len(text)
}

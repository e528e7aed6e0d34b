package shelve

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/toolcall"
)

// stubStart begins every stub, in any language.
const stubStart = "[jev shelved] "

// Stub is what stands for a result that has been set aside.
type Stub struct {
	// Rows are the lines of its file that a read showed.
	Rows toolcall.Range
	// Original is where its text is saved. A read has none unless its file may have changed since.
	Original string
}

// NeedsOriginal reports whether the result could not be got back by reading its file.
func (r Result) NeedsOriginal() bool {
	return r.call.Tool != "read" || r.Changed || rowsOf(r.text)[0] == 0
}

// Stub says what the result was, how to get it back and how it ended.
// text is the result before folding, and original is the path at which that is saved, if it needs to be.
func (r Result) Stub(lang i18n.Lang, text, original string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	stub := lang.T("shelve.output", i18n.Args{"lines": len(lines)})
	if rows := rowsOf(text); r.call.Tool == "read" && rows[0] > 0 {
		if stub = lang.T("shelve.file", i18n.Args{"first": rows[0], "last": rows[1]}); original != "" {
			stub += lang.T("shelve.asItWas")
		}
	} else if r.call.FromWeb() { // Reading the saved copy does not bring dsh's own caution with it.
		stub = lang.T("shelve.page", i18n.Args{"lines": len(lines)})
	}
	if stub = stubStart + stub + original; !r.call.ShowsOutput() {
		return stub
	}
	// A command's last line is mostly its summary, and dsh's own lines after that say how it ended.
	const maxLineBytes = 160
	last := len(lines) - 1
	for last > 0 && (toolcall.IsNotice(lines[last]) || strings.TrimSpace(lines[last]) == "") {
		last--
	}
	ending := []string{stub}
	if len(r.Files) == 0 {
		ending = append(ending, lang.T("shelve.ending")+clip(lines[last], maxLineBytes))
	}
	for _, line := range lines[last+1:] {
		if toolcall.IsNotice(line) && line[0] == '[' && !strings.HasPrefix(line, "[jev") {
			ending = append(ending, line)
		}
	}
	return strings.Join(ending, "\n")
}

// rowsOf returns the first and the last line that a read has, counting those that a marker stands for.
func rowsOf(text string) (rows toolcall.Range) {
	for line := range strings.Lines(text) {
		digits, _, _ := strings.Cut(line, ":")
		if number, err := strconv.Atoi(digits); err == nil {
			rows = toolcall.Range{cmp.Or(rows[0], number), number}
		}
	}
	return rows
}

var stubParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\D*(?:(\d+)-(\d+))?(?:.*?(?:: |：)(.*\.txt)$)?`)
})

// IsStub reports whether a result has been set aside.
func IsStub(text string) bool { return strings.HasPrefix(text, stubStart) }

// ParseStub reads a stub back out of the context.
func ParseStub(text string) (stub Stub, ok bool) {
	first, _, _ := strings.Cut(text, "\n")
	if first, ok = strings.CutPrefix(first, stubStart); !ok {
		return stub, false
	}
	parts := stubParts().FindStringSubmatch(first)
	stub.Rows[0], _ = strconv.Atoi(parts[1]) // Only a read has rows.
	stub.Rows[1], _ = strconv.Atoi(parts[2])
	stub.Original = parts[3]
	return stub, true
}

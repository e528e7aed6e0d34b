package toolcall

import (
	"os"
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// dsh spills a result that is over its cap: it saves the whole in a temporary
// file, shows the head and the tail, and names the file on a last line.

// DefaultCapSize is the cap with which dsh ships.
const DefaultCapSize = 50_000

// Cap is the size from which a host spills a result. The zero value is no cap.
type Cap struct {
	Size int
	// InCharacters says that Size counts UTF-16 units, as it does from dsh 0.2. Before, it counted bytes.
	InCharacters bool
}

// Applies reports whether the call's result can be spilled. A read has limits of its own, and a program gets everything.
func (c Cap) Applies(call Call) bool { return c.Size > 0 && call.Tool != "read" && !call.Nested }

// Measure returns the size of a text in the cap's unit.
func (c Cap) Measure(text string) (size int) {
	if !c.InCharacters {
		return len(text)
	}
	for _, r := range text {
		size += utf16.RuneLen(r)
	}
	return size
}

// Stock returns about what the host shows of a result: for one that it spills, the head and the tail.
func (c Cap) Stock(call Call, text string) string {
	size := c.Measure(text)
	if !c.Applies(call) || size <= c.Size {
		return text
	}
	half := int(int64(c.Size) * int64(len(text)) / int64(size) / 2)
	return strings.ToValidUTF8(text[:half]+text[len(text)-half:], "")
}

// Having returns the cap that a host must have if it showed this text. Users can change it, and only results tell.
func (c Cap) Having(shown string, spilled bool) Cap {
	if size := c.Measure(shown); size > c.Size || spilled && size < c.Size*98/100 {
		c.Size = size
	}
	return c
}

// Ceiling returns the most bytes that may be left of a text which the host would spill, so that
// with the path of its saved original it is no longer than what the host would show. Otherwise it is zero.
func (c Cap) Ceiling(call Call, text string) int {
	const roomForPath = 1000
	size := c.Measure(text)
	if !c.Applies(call) || size <= c.Size {
		return 0
	}
	return int(int64(c.Size-min(roomForPath, c.Size/4)) * int64(len(text)) / int64(size))
}

// spillFile matches a file of dsh's spill store: a folder for the session, and a random prefix.
const spillFile = `session-[0-9a-f]{12}[/\\][0-9a-f]{12}-[\w.-]+\.txt`

var spillFooter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\(Omitted .*? stored at: (.+?` + spillFile + `)\b`)
})

// Unspill returns the whole of a result that dsh has spilled, and any other text as it is.
func Unspill(shown string) string {
	footer := shown[strings.LastIndexByte(shown, '\n')+1:]
	if !strings.HasPrefix(footer, "(Omitted ") {
		return shown
	}
	match := spillFooter().FindStringSubmatch(footer)
	if match == nil {
		return shown
	}
	content, _ := os.ReadFile(match[1]) // The system may have emptied the temporary folder.
	// A page can imitate the footer, but it cannot hold both ends of the file that it names.
	whole, end := string(content), len(shown)/8
	if len(whole) <= len(shown) || !strings.HasPrefix(shown, whole[:end]) || !strings.Contains(shown, whole[len(whole)-end:]) {
		return shown
	}
	return whole
}

var savedResult = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(spillFile + `$|` + streamFile + `$|dsh_jev_sidecar[/\\]originals[/\\]`)
})

// IsSavedResult reports whether a path names a whole result that we, or dsh itself, saved before a cut.
func IsSavedResult(path string) bool {
	return (strings.HasSuffix(path, ".txt") || strings.HasSuffix(path, ".log")) && savedResult().MatchString(path)
}

// FixedCut returns what dsh's own pruner, as shipped, leaves of a result once the context is nearly full.
func FixedCut(text string) string {
	const threshold, head, tail = 8192, 4096, 1024
	if utf8.RuneCountInString(text) <= threshold {
		return text
	}
	start, end := []rune(text[:min(len(text), head*utf8.UTFMax)]), []rune(text[len(text)-tail*utf8.UTFMax:])
	return string(start[:head]) + fixedCutMarker + string(end[len(end)-tail:])
}

const fixedCutMarker = "\n\n[... tool result middle pruned ...]\n\n"

// HasFixedCut reports whether dsh's own pruner has cut a result.
func HasFixedCut(text string) bool { return strings.Contains(text, fixedCutMarker) }

// IsNotice reports whether a line is one of ours, or one by which dsh tells how a command ended or what it left out.
func IsNotice(text string) bool {
	if text == "" || text[0] != '[' && text[0] != '(' {
		return false
	}
	for _, start := range []string{"[jev", "[stderr]", "[exit code:", "[timed out", "[killed by", "[status:", "[sandbox", "[...", "(Omitted "} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	return ShowsCut(text)
}

// CompactsAt returns the size of context at which dsh, as shipped, compacts, or zero if the model's window is not known.
func CompactsAt(window, maxOutput int) int {
	const headroom = 65_536
	if room := window - maxOutput - headroom; room > 0 {
		return min(room, window*4/5)
	}
	return window * 4 / 5
}

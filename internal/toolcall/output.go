package toolcall

// dsh renders a command's result as standard output, then "[stderr]" and standard error, then a line for each
// thing that it has to say of its own. Before the spill cap applies, it keeps only the end of each long stream,
// and names a file that has all of that stream.

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"dsh-jev-sidecar/internal/toolcall/shell"
)

const stderrLine = "[stderr]"

// ShowsOutput reports whether the call's result is what a command printed.
func (c Call) ShowsOutput() bool { return c.IsShell() || c.Tool == jobOutput }

// Output says what the command behind a call prints. The command of a job is looked for among the earlier calls.
func (calls Calls) Output(c Call) shell.Output {
	if commands := calls.behind(c); len(commands) > 0 {
		return commands[len(commands)-1].Line("").Output()
	}
	return shell.Output{}
}

var shellMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\[(?:output truncated|some output was dropped|sandbox: |timed out after |stopped: |killed by signal: ` +
		`|exit code: |status: |still running after ).*\]$`)
})

// IsShellMarker reports whether a line of a command's result is one that dsh adds. A command can print the same.
func IsShellMarker(line string) bool {
	return line == stderrLine || strings.HasPrefix(line, "The command keeps running in the background.") ||
		strings.HasPrefix(line, "[") && shellMarker().MatchString(line)
}

var badEnding = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\[(?:timed out|killed by|(?:status: .*)?(?:exit code: -?[1-9]|signal)|status: failed)`)
})

// EndedBadly reports whether a command failed, by its live value or else by the last line of its result.
func (c Call) EndedBadly(text string) bool {
	code := c.live().ExitCode
	return code != nil && *code != 0 || badEnding().MatchString(text[strings.LastIndexByte(text, '\n')+1:])
}

// streamFile matches the file in which dsh keeps the whole of a stream.
const streamFile = `dsh-subprocess-\w+[/\\]dsh-subprocess-\d+-\d+-[0-9a-f]{12}-(stdout|stderr)\.log`

var streamPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:; full output: |, )(.+?` + streamFile + `)`) })

const (
	// maxStreamBytes is the largest stream that is read back.
	maxStreamBytes = 8 << 20
	// A file is taken for a stream's own only if it holds this much of the stream's end. A command can
	// print any file's name as dsh would, but one that also prints so much of the file already has it.
	proofBytes = 8000
)

// Untruncate puts back what dsh dropped from the start of a command's streams, and reports whether there was any.
// dsh's own markers stay. A document is left as it is, since nothing would be chosen from it.
func (calls Calls) Untruncate(c Call, text string) (whole string, restored bool) {
	if !c.ShowsOutput() || !strings.Contains(text, "; full output: ") || calls.Output(c).Document {
		return text, false
	}
	// The last file that is named for a stream is dsh's, or else the proof fails.
	paths, markers := map[string]string{}, map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		if IsShellMarker(line) {
			for _, match := range streamPath().FindAllStringSubmatch(line, 2) {
				paths[match[2]], markers[match[2]] = match[1], line
			}
		}
	}
	whole = text
	for stream, path := range paths {
		start, end := 0, strings.LastIndex(whole, "\n"+markers[stream])
		if end < 0 {
			continue
		}
		if divider := strings.LastIndex("\n"+whole[:end], "\n"+stderrLine+"\n"); stream == "stderr" && divider < 0 {
			continue
		} else if stream == "stderr" {
			start = divider + len(stderrLine+"\n")
		} else if divider >= 0 {
			end = divider
		}
		if all := readStream(path, whole[start:end]); len(all) > end-start {
			whole, restored = whole[:start]+all+whole[end:], true
		}
	}
	return whole, restored
}

// readStream returns a stream up to the end of the part that was shown, or nothing if the file is not that stream.
// The file of a job that is still running may go on past that point.
func readStream(path, shown string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxStreamBytes {
		return ""
	}
	content, _ := os.ReadFile(path) // Without the file there is no proof.
	all, proof := decoded(string(content)), decoded(strings.TrimRight(shown, "\n"))
	if len(proof) < proofBytes {
		return ""
	}
	at := strings.LastIndex(all, proof[len(proof)-proofBytes:])
	if at < 0 {
		return ""
	}
	return all[:at+proofBytes] + shown[len(strings.TrimRight(shown, "\n")):]
}

// decoded gives each run of bytes that are not UTF-8 one replacement character, however many Node.js gave it.
func decoded(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\uFFFD", "\xff"), "\uFFFD")
}

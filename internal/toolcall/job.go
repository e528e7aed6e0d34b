package toolcall

import (
	"strings"
)

const jobOutput = "job_output"

// JobIn returns the id of the background job that a shell call became, going by the text of its result, or else nothing.
func (c Call) JobIn(text string) string {
	const started, moved = "started background job ", "moved to background job "
	if !c.IsShell() {
		return ""
	}
	if id, ok := strings.CutPrefix(strings.TrimSpace(text), started); ok {
		return id
	}
	at := strings.LastIndex(text, moved)
	if at < 0 {
		return ""
	}
	id, _, _ := strings.Cut(text[at+len(moved):], "]")
	return id
}

// behind returns the shell calls whose output the result of c may be, oldest first. For a job there is mostly one. There
// is none if a compaction has taken it, and more if dsh has used the id again or a command has printed what dsh would.
func (calls Calls) behind(c Call) Calls {
	if c.IsShell() {
		return Calls{c}
	}
	var starts Calls
	if id := c.Args().JobID; id != "" {
		for _, start := range calls {
			if start.Text != nil && start.JobIn(*start.Text) == id {
				starts = append(starts, start)
			}
		}
	}
	return starts
}

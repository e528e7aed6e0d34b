package toolcall

import (
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/toolcall/shell"
)

const mcpPrefix = "mcp__"

// OutsidePattern returns a regular expression for a host that must guess at BringsOutsideText by itself, and may guess yes too often.
// It is matched, ignoring case, against the tool's name, a space and the command line if there is one.
func OutsidePattern() string { return "^" + mcpPrefix + "|^" + jobOutput + " |" + shell.FetchPattern() }

// BringsOutsideText reports whether a stranger may have written the result of a call that follows these:
// that of an MCP tool, or of a command that fetches, even if it has become a job.
func (calls Calls) BringsOutsideText(c Call) bool {
	if !c.ShowsOutput() {
		return strings.HasPrefix(c.Tool, mcpPrefix)
	}
	commands := calls.behind(c)
	return len(commands) == 0 || slices.ContainsFunc(commands, func(c Call) bool { return c.Line("").Fetches() })
}

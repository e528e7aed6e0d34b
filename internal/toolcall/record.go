package toolcall

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dsh-jev-sidecar/internal/toolcall/shell"
)

// Calls are the record of a conversation: its tool calls and those of its subagents, in the order in which they started.
// Outside dsh there is no record, and Calls is nil.
type Calls []Call

// Latest returns the position of the agent's own latest finished call of a tool, or -1.
func (calls Calls) Latest(tool string) int {
	for i, c := range slices.Backward(calls) {
		if !c.Running && !c.Delegated && strings.EqualFold(c.Tool, tool) {
			return i
		}
	}
	return -1
}

// IsShell reports whether the call runs a command line.
func (c Call) IsShell() bool { return c.Tool == "bash" || c.Tool == "pwsh" }

// IsTerminal reports whether the call works a terminal that outlasts it.
func (c Call) IsTerminal() bool { return strings.HasPrefix(c.Tool, "terminal_") }

// Line returns the command line of a shell call. The workspace is where it starts, unless the call says otherwise.
// Callers must not change its commands.
func (c Call) Line(workspace string) shell.Line {
	parse := func() shell.Line {
		args := c.Args()
		dir := cmp.Or(c.live().Cwd, shell.Within(workspace, args.Workdir))
		if c.Tool == "pwsh" {
			return shell.ParsePowerShell(args.Command, dir)
		}
		return shell.Parse(args.Command, dir)
	}
	if workspace != "" || c.Value != nil {
		return parse()
	}
	return c.ownMemo().line.get(parse)
}

// Workspace returns the folder in which commands start, if the record tells.
func (calls Calls) Workspace() string {
	for _, c := range calls {
		if cwd := c.live().Cwd; cwd != "" && c.Args().Workdir == "" {
			return cwd
		}
	}
	return ""
}

// Sources returns the positions of the calls whose output the result at position i may hold, itself among them.
func (calls Calls) Sources(i int) (sources []int) {
	cited, job := calls[i], calls[i].live().job()
	inProgram := false
	for j, c := range calls {
		if c.Delegated == cited.Delegated && !c.Nested { // A program's calls are listed after it.
			inProgram = j == i
		}
		isPart := j == i || inProgram && c.Delegated == cited.Delegated
		// A terminal shows what earlier calls typed into it.
		if isPart || job != "" && c.concerns(job) || j < i && c.IsTerminal() && cited.IsTerminal() {
			sources = append(sources, j)
		}
	}
	return sources
}

// concerns reports whether the call starts, reads or kills a job.
func (c Call) concerns(job string) bool {
	return bytes.Contains(c.Value, []byte(job)) && c.live().job() == job || c.Tool == "job_kill" && !c.Failed && c.Args().JobID == job
}

// Work is what a call set going, from its start to its end. A command that became a job spans several calls.
type Work struct {
	// Start is the position of the call that began it, and Until that of the last call that started before it was over.
	Start, Until int
	// Over is when it ended, in milliseconds since 1970, or 0 if that is not known.
	Over int64
	// Output is all of its results, one after the other. Cut is set when a part is missing.
	Output string
	Cut    bool
	// ExitCode is nil for a command whose end is not on record.
	ExitCode *int
	// Broken is set by a tool error, a signal, a timeout or the sandbox.
	Broken bool
}

// Work returns the work that the result at position i reports. How it ended is
// read from the live value, never the text, which a command can write as it likes.
func (calls Calls) Work(i int) Work {
	parts := []int{i}
	if calls[i].live().job() != "" {
		parts = calls.Sources(i)
	}
	w, ongoing := Work{Start: parts[0]}, false
	var outputs []string
	for _, part := range parts {
		c, v := calls[part], calls[part].live()
		if c.Tool == "job_kill" && len(parts) > 1 {
			if ongoing {
				w.Until, ongoing = part, false
			}
			continue
		}
		if c.Text != nil {
			outputs = append(outputs, *c.Text)
		}
		w.Cut = w.Cut || c.Text == nil || ShowsCut(*c.Text) || v.Stdout.Truncated || v.Stderr.Truncated
		w.Over = cmp.Or(v.Job.FinishedAt, c.Ended)
		w.Until, w.ExitCode = part+v.Outlasted, v.ExitCode
		// A command that traps the signal of a timeout can exit with 0.
		w.Broken = c.Failed || v.TimedOut || v.Aborted || v.Signal != "" || v.Stopped != nil || v.Sandbox.Denied || v.Sandbox.RunnerFailed
		ongoing = c.Running || v.JobID != "" || v.Job.Status == "running" || v.Job.Status == "stopping"
		// A job that failed is "completed" too, and the sandbox adds its notes to the exit code.
		if code, err := strconv.Atoi(strings.TrimPrefix(v.Job.Detail, "exit code: ")); v.Job.Status == "completed" && err == nil {
			w.ExitCode = &code
		} else if v.Job.Status != "" && !ongoing {
			w.Broken = true
		}
	}
	if w.Output = strings.Join(outputs, "\n"); ongoing {
		w.Until, w.Over = len(calls), 0
	}
	return w
}

// ShowsCut reports whether dsh has marked in a text that it left out a part.
func ShowsCut(text string) bool {
	marks := []string{"[output truncated", "[some output was dropped", "result stored at:", "tool result middle pruned", "<response clipped>"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
}

// value holds what matters in the live result of a shell or of job_output.
type value struct {
	Cwd, Signal, JobID string
	ExitCode           *int
	Stopped            *string
	TimedOut, Aborted  bool
	Stdout, Stderr     struct{ Truncated bool }
	Sandbox            struct{ Denied, RunnerFailed bool }
	Job                struct {
		ID, Status, Detail string
		FinishedAt         int64
	}
	// Outlasted is added by the entry: how many later calls had started when this one finished.
	Outlasted int
}

func (v value) job() string { return cmp.Or(v.JobID, v.Job.ID) }

// live returns the zero value, which proves nothing, for a result of any other shape.
func (c Call) live() (v value) {
	if c.Value == nil || json.Unmarshal(c.Value, &v, jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true)) != nil {
		return value{}
	}
	return v
}

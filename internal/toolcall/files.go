package toolcall

import (
	"path/filepath"
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/toolcall/shell"
)

// Gathers reports whether the call brings in text that could be had again: from files, the web, a command or a server.
// The results of other tools, such as a skill or the user's answer, are never shortened.
func (c Call) Gathers() bool {
	return c.IsShell() || c.FromWeb() || strings.HasPrefix(c.Tool, "mcp__") ||
		slices.Contains([]string{"read", "grep", "glob", "job_output"}, c.Tool)
}

// IsToFollow reports whether a file is an instruction file, a plan or a saved original. None of those is ever shortened.
func IsToFollow(file string) bool {
	return file != "" && (IsInstructionFile(file) || IsPlan(file) || IsSavedResult(file))
}

// IsProse reports whether a file is documentation, on which a check seldom depends.
func IsProse(file string) bool {
	return slices.Contains([]string{".md", ".rst", ".adoc"}, filepath.Ext(file))
}

// Files returns the files whose own text the call's result shows, and those that it may have changed, as far as it names them.
// Callers must not change the lists.
func (c Call) Files() (shown, changed []string) {
	lists := c.ownMemo().files.get(func() (lists [2][]string) {
		lists[0], lists[1] = c.findFiles()
		return lists
	})
	return lists[0], lists[1]
}

func (c Call) findFiles() (shown, changed []string) {
	args := c.Args()
	switch {
	case c.Tool == "read":
		return []string{args.FilePath}, nil
	case c.IsShell():
		line := c.Line("")
		shown, _ = line.PrintedFiles()
		if line.MayChangeFiles() {
			changed = shell.DottedNames(args.Command)
		}
		return shown, changed
	case c.Tool == "apply_patch":
		for line := range strings.Lines(args.Input) {
			if _, file, ok := strings.Cut(line, ": "); ok && strings.HasPrefix(line, "*** ") {
				changed = append(changed, strings.TrimSpace(file))
			}
		}
	case !c.Gathers() && args.Target() != "":
		changed = []string{args.Target()}
	}
	return nil, changed
}

// Resolve returns a path that a call names, from the workspace if it is relative.
func Resolve(workspace, file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(workspace, file)
}

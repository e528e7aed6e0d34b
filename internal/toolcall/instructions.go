package toolcall

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

var instructionPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|/)(?:(?:agents?|claude|gemini|qwen|skill|contributing|conventions)(?:\.[\w-]+)?\.md` +
		`|[^/]*[.-](?:instructions|prompt)\.md|[^/]+\.mdc|\.(?:cursor|windsurf|cline|roo)rules(?:/.+)?` +
		`|\.(?:dsh|claude|agents|codex|cursor|github|kiro)/(?:skills|rules|commands|agents|steering)/.+\.(?:md|txt)` +
		`|skills/[^/]+/(?:(?:references?|rules|templates)/.+|[^/]+\.md))$`)
})

// IsInstructionFile reports whether a file is, by its name, one that an agent is to follow.
func IsInstructionFile(file string) bool {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	return (isNote(file) || strings.Contains(file, "rules") || strings.Contains(file, "skills/")) && instructionPath().MatchString(file)
}

// isNote reports whether a file has an extension of Markdown or plain text. It spares most files the slow patterns.
func isNote(file string) bool {
	extension := strings.ToLower(filepath.Ext(file))
	return strings.HasPrefix(extension, ".md") || extension == ".txt"
}

// LeadsToInstructions reports whether the file at a path on this machine is one that an agent is to follow. Beside
// its name it goes by links in either direction, and by the SKILL.md that makes a folder a skill wherever it lies.
func LeadsToInstructions(workspace, file string) bool {
	if file == "" {
		return false
	} else if !filepath.IsAbs(file) {
		file = filepath.Join(workspace, file)
	}
	target, err := filepath.EvalSymlinks(file)
	if named := IsInstructionFile(file) || IsInstructionFile(target); named || err != nil {
		return named
	}
	folder := filepath.Dir(target)
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
		for _, place := range []string{workspace, folder} {
			if linksTo(filepath.Join(place, name), target) {
				return true
			}
		}
	}
	const depth = 3
	for range depth {
		if _, err := os.Stat(filepath.Join(folder, "SKILL.md")); err == nil {
			// A project that is itself a skill has ordinary source files too.
			root, _ := filepath.EvalSymlinks(workspace)
			return folder != root || filepath.Ext(target) == ".md"
		}
		folder = filepath.Dir(folder)
	}
	return false
}

// linksTo looks at the path itself first, because following it takes a system call for each of its folders.
func linksTo(path, target string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&os.ModeSymlink == 0 {
		return false
	}
	linked, _ := filepath.EvalSymlinks(path)
	return linked == target
}

// IsPlan reports whether a document is, by its name or its folder, a plan or a list of tasks.
func IsPlan(file string) bool { return isNote(file) && planPath().MatchString(file) }

var planPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[/\\_. -])(?:plan|todo|task|spec|checklist)s?(?:[/\\_. -][^/\\]*)?\.(?:md|mdx|txt)$`)
})

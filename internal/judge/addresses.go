package judge

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	statusAddress = newAddressPattern(`^Fetched \S+`, "Fetched ")
	readAddress   = newAddressPattern(`(?m)^<path>.*</path>`, "<path>")
	savedAddress  = newAddressPattern(`(?m)^((?:\(|\[jev|\[output).*?(?:stored at|saved original|full output):) .*`,
		"stored at:", "saved original:", "full output:")
	webAddress = newAddressPattern(`\bhttps?://\S+`, "http")
)

// newAddressPattern returns a function that replaces the matches of a pattern, each of which has one of the words.
// Looking for those first spares most texts a search that takes as long as screening them.
func newAddressPattern(pattern string, words ...string) func(text, with string) string {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text, with string) string {
		if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
			return text
		}
		return compiled().ReplaceAllString(text, with)
	}
}

// WithoutAddresses returns the text without what a tool says in it of the file or the page that it opened. Its lines stay
// where they are. Pruning and screening need not call it, since they send nothing of a result's frame.
func (s Source) WithoutAddresses() string {
	const path, address = "[path]", "[address]"
	args := s.Call.Args()
	text := savedAddress(s.Text, "$1 "+path)
	if s.Call.IsShell() || s.Call.IsTerminal() { // What a command prints is the evidence itself.
		return text
	}
	text = readAddress(text, "<path></path>")
	if page, err := url.Parse(args.URL); err == nil && page.Host != "" {
		text = strings.ReplaceAll(statusAddress(text, "Fetched "+address), args.URL, address)
		if s.Call.Failed { // An error may name the host alone, or where it redirects to.
			text = strings.ReplaceAll(webAddress(text, address), page.Hostname(), address)
		}
	}
	// A relative name may as well be a word of the file's text, unless the text is an error.
	hide := func(name string) {
		if len(name) > 1 && (filepath.IsAbs(name) || s.Call.Failed) {
			text = strings.ReplaceAll(text, name, path)
		}
	}
	if args.FilePath != "" {
		hide(filepath.Join(s.Workspace, args.FilePath))
		hide(args.FilePath)
	}
	if s.Workspace != "" && filepath.Dir(s.Workspace) != s.Workspace {
		text = strings.ReplaceAll(text, s.Workspace+string(filepath.Separator), "")
	}
	hide(args.Path)
	return text
}

package rank

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"dsh-jev-sidecar/internal/lexical"
)

// withoutNoise drops addresses and the comments that a report's template leaves behind.
func withoutNoise(text string) string {
	if !strings.Contains(text, "://") && !strings.Contains(text, "<!--") {
		return text
	}
	return noise().ReplaceAllString(text, " ")
}

var noise = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->|https?://[!-(*-~]+`) })

// storyOf returns the first line of a request and those that are sentences. It leaves out what a bug report has
// besides: code, stack traces, lists of versions, and the headings and tick boxes of its template.
func storyOf(text string) (lines []string) {
	fenced := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```"):
			fenced = fenced != (strings.Count(line, "```") == 1)
		case line != "" && (lines == nil || !fenced && isSentence(line)):
			lines = append(lines, line)
		}
	}
	return lines
}

func isSentence(line string) bool {
	words, marks := 1, 0
	for _, r := range line {
		if r == ' ' || lexical.IsHan(r) {
			words++
		} else if strings.ContainsRune("(){}[]=;<>", r) {
			marks++
		}
	}
	const longestStub = 12
	template := line[0] == '#' || strings.HasPrefix(line, "- [") || strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**")
	return !template && marks*3 <= words && (words >= longestStub || !stub().MatchString(line))
}

// stub matches the short lines that are no sentence though they have few brackets: a frame, an import or a version.
var stub = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:File "|at \S+$|(?:from \S+ )?import )|\.\w{1,4}:\d|^(?:\S+\s+){0,3}\S*\d\.\d\S*$`)
})

var citations = sync.OnceValue(func() [2]*regexp.Regexp {
	return [2]*regexp.Regexp{
		regexp.MustCompile(`^(?:[:(]|#L|"?,? (?:at |on )?line | 的?第 ?)(\d+)`),
		regexp.MustCompile(`(?:^|[^,] )[Ll]ines? (\d+)|第 ?(\d+) ?行`),
	}
})

// CitedLines returns the numbers that follow the file's name, as in a stack trace or a link, or else any "line 12".
func CitedLines(text, name string) (lines []int) {
	const reach, most = 24, 32
	add := func(match []string) {
		if match != nil && len(lines) < most {
			if number, err := strconv.Atoi(strings.Join(match[1:], "")); err == nil {
				lines = append(lines, number)
			}
		}
	}
	if len(name) > 1 {
		for _, after := range strings.Split(text, name)[1:] {
			add(citations()[0].FindStringSubmatch(after[:min(len(after), reach)]))
		}
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, "ine") && !strings.Contains(line, "/") || strings.Contains(line, "第") {
			add(citations()[1].FindStringSubmatch(line))
		}
	}
	return lines
}

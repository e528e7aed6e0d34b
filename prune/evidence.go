package prune

// A wrong answer from a hidden line is worse than any saving, so the burden of proof lies on the cut. Four things
// are weighed, each in log-odds that the need is local: the request's wording, whether its words meet in one place,
// what sort of text this is, and how the model came to it.
// Nothing is cut unless together they speak for it.

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"dsh-jev-sidecar/internal/lexical"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/internal/toolcall/render"
	"dsh-jev-sidecar/prune/internal/extent"
	"dsh-jev-sidecar/prune/internal/segment"
)

const (
	// minLocalOdds is what a cut needs. One that saves little needs clearLocalOdds, since it does the same harm if the need is not local.
	minLocalOdds, clearLocalOdds = 0.4, 1.5
	// A request for the whole text that mentions one subject by the way has about plainFocus. Each unit more is worth focusOdds.
	// A symptom is often told in other words than the code has, so a focus under minFocus says no more than that one.
	// A question has no such excuse. Above maxFocus a request is only short, and its few words meet by chance.
	plainFocus, minFocus, maxFocus, focusOdds = 0.3, 0.15, 0.55, 7
)

// needIsLocal reports whether there is evidence enough that the request needs only some places in the text.
func (p *Plan) needIsLocal(minOdds float64) bool {
	question := extent.IsQuestion(p.input.Task)
	odds, leastFocus := extent.Local(p.input.Task)+p.shapeOdds(question)+p.conversationOdds(), minFocus
	if question {
		leastFocus /= 3
	}
	if p.options.overCeiling(p.input.Text) {
		odds += 2 // The model cannot have it all in any case: the other choice is a blind cut.
	}
	// The words of a long request never meet in one place. Measuring is slow, so it is also left out where it cannot matter.
	if p.signal && len(p.input.Task) <= extent.MaxShort && odds+focusOdds*(leastFocus-plainFocus) < minOdds {
		odds += focusOdds * (min(max(p.focus(), leastFocus), maxFocus) - plainFocus)
	}
	return odds >= minOdds
}

// conversationOdds returns what the way to this file says. A search may have led to some place in it, or the model may have
// said which definition it is after. A pasted plan or report that names the file also says what is wanted there.
func (p *Plan) conversationOdds() (odds float64) {
	const pasteLines = 10
	if len(p.found) > 0 || p.hintNamesDefinition() {
		odds += 2
	}
	if p.doc.Kind == segment.Code && strings.Count(p.input.Task, "\n") >= pasteLines && p.isNamedIn(p.input.Task) {
		odds += 3
	}
	return odds
}

func (p *Plan) hintNamesDefinition() bool {
	var scanner lexical.Scanner
	return p.doc.Kind == segment.Code && slices.ContainsFunc(p.doc.Scopes, func(scope segment.Scope) bool {
		return strings.Contains(p.input.Hint, scope.Name) && scanner.Whole(scope.Name).Kind() == lexical.Name
	})
}

// shapeOdds returns what the sort of text says.
func (p *Plan) shapeOdds(question bool) float64 {
	switch {
	case p.toFollow && !question:
		return -5
	case p.doc.Kind == segment.Hits && p.bringsNewName():
		return -3
	case p.records && p.namesOneRecord():
		return 0.5
	case p.records:
		return -2
	case p.doc.Kind == segment.Hits && question && p.namesOneFile():
		return 0.5
	case p.toFollow, p.doc.Kind == segment.Hits, p.doc.Kind == segment.Prose && !question:
		return -0.5
	case p.doc.Kind == segment.Prose:
		return 1 // An article states its counts and superlatives, so a question about one is answered in one place.
	}
	return 0
}

type procedurePatterns struct{ title, step *regexp.Regexp }

var procedure = sync.OnceValue(func() procedurePatterns {
	return procedurePatterns{
		title: regexp.MustCompile(`(?i)\b(?:plan|checklist|runbook|playbook|roadmap|spec|specification|migration|migrating|upgrade|upgrading)\b` +
			`|计划|方案|清单|迁移|升级|需求`),
		step: regexp.MustCompile(`(?i)^\s*[-*+] \[[ x]\] |^#+ (?:(?:step|phase|task|stage|milestone) \d|第.{1,2}(?:步|阶段)|(?:步骤|阶段|任务) ?[\d一二三四五六])`),
	}
})

// isToBeFollowed reports whether the text is a patch, or by its name, title or steps a plan or the like.
func (p *Plan) isToBeFollowed() bool {
	const minSteps = 3
	if p.doc.Patch || p.doc.Kind != segment.Prose {
		return p.doc.Patch
	}
	title := path.Base(slashed(p.input.Path))
	if len(p.doc.Scopes) > 1 {
		title += " " + p.doc.Scopes[1].Name
	}
	steps := 0
	for _, line := range p.doc.Lines {
		if text := strings.TrimSpace(line.Body); text != "" && strings.ContainsAny(text[:1], "-*+#") && procedure().step.MatchString(text) {
			steps++
		}
	}
	return steps >= minSteps || toolcall.IsPlan(p.input.Path) || procedure().title.MatchString(strings.ReplaceAll(title, "_", " "))
}

// isRecords reports whether most lines are rows of one table, of which people tend to want sums and rankings.
func (p *Plan) isRecords() bool {
	if p.doc.Kind == segment.Hits {
		return false
	}
	for _, separator := range []string{",", "\t", "|"} {
		rowsWith := map[int]int{}
		for _, line := range p.doc.Lines {
			n := strings.Count(strings.TrimSpace(line.Body), separator)
			if rowsWith[n]++; n >= 2 && rowsWith[n]*3 > len(p.doc.Lines)*2 {
				return true
			}
		}
	}
	return false
}

// namesOneRecord reports whether the request gives a key, such as an order's number, that a single line has.
func (p *Plan) namesOneRecord() bool {
	const shortestKey = 4
	for _, token := range lexical.Tokens(p.input.Task[:min(len(p.input.Task), extent.MaxShort)]) {
		if len(token) >= shortestKey && strings.ContainsAny(token, "0123456789") && strings.Count(p.input.Text, token) == 1 {
			return true
		}
	}
	return false
}

// namesOneFile reports whether the request names just one of the files in which a search has hits.
func (p *Plan) namesOneFile() bool {
	names := pathPattern().FindAllString(p.input.Task[:min(len(p.input.Task), extent.MaxShort)], 2)
	return len(names) == 1 && slices.ContainsFunc(p.doc.Scopes, func(file segment.Scope) bool {
		return strings.HasSuffix("/"+slashed(file.Name), "/"+names[0])
	})
}

// bringsNewName reports whether a short request has both the name that was searched for and one that no hit has, as a renaming does.
func (p *Plan) bringsNewName() bool {
	if len(p.input.Task) > extent.MaxShort {
		return false
	}
	var scanner lexical.Scanner
	searched, unknown := false, false
	for _, token := range lexical.Tokens(withoutPaths(p.input.Task)) {
		if scanner.Whole(token).Kind() != lexical.Name {
			continue
		}
		searched = searched || strings.Contains(p.input.Pattern, token)
		unknown = unknown || !slices.ContainsFunc(p.doc.Lines, func(line render.Line) bool { return strings.Contains(line.Text, token) })
	}
	return searched && unknown
}

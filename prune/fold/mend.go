package fold

import (
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/conversation/event"
)

// A compaction, dsh's own pruner or shelving can take away what a reference points
// at, and leave the reference. The engine then builds a new Context beside the old
// one, and asks it to mend each result before observing it.

// restoreLines returns what a reference in a result stood for, given its own line and the one above it.
func (c *Context) restoreLines(callID, anchor, marker string) (lines []string, known bool) {
	result := c.results[callID]
	if result == nil {
		return nil, false
	}
	for i, t := range result.targets {
		if result.lines[i].text == marker && i > 0 && result.lines[i-1].text == anchor {
			return textsOf(t.lines()), true
		}
	}
	return nil, false
}

// Mend returns a result folded anew if any of its references has lost its target, and otherwise nothing.
// restore is the old context's memory. Where that has none either, the marker says that the lines have gone.
func (c *Context) Mend(e event.Event, restore func(callID, anchor, marker string) ([]string, bool)) string {
	if !strings.Contains(e.Text, " same as ") {
		return ""
	}
	s, broken := c.read(e.Call, e.Text), false
	c.justRead = s
	var texts []string
	for i, l := range s.lines {
		t, refers := s.targets[i]
		if !refers || i == 0 {
			texts = append(texts, l.text)
			continue
		}
		now := textsOf(t.lines())
		before, known := restore(e.Call.ID, s.lines[i-1].text, l.text)
		switch r, _ := parseReference(l.text); {
		case len(before) > 0:
			texts, broken = append(texts, before...), broken || !slices.Equal(before, now)
		case known: // It never led anywhere, so it is the result's own text and not ours.
			texts = append(texts, l.text)
		case t.found():
			texts = append(texts, now...)
		default:
			texts, broken = append(texts, r.gone()), true
		}
	}
	if !broken {
		return ""
	}
	output := c.describe(e.Call, e.Text)
	options := Options{SparseNumbers: strings.Contains(e.Text, numbersLegend)}
	return shape(c.refer(e.Call, parseLines(e.Call, texts), output.isFile), output, options)
}

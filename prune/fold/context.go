package fold

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/toolcall"
)

// Context holds what one agent can see now. It is not safe for concurrent use.
type Context struct {
	index index
	// named holds the sources that go by each name, oldest first, and results holds those that are results, by call.
	named   map[string][]*source
	results map[string]*source
	asking  asking
	// fileJobs holds the ids of the background jobs whose command prints a file.
	fileJobs map[string]bool
	// justRead is the result that Mend has looked at since the last event. It is mostly the next to be observed.
	justRead *source
}

// source is a text that references can point into: a result, or what the model wrote in a call.
type source struct {
	call  toolcall.Call
	file  string
	names []string
	// ranks holds its position among the sources of each of its names.
	ranks []int
	// text is a result as it is shown.
	text     string
	isFolded bool
	// lines are as the model sees them, with their prefixes restored.
	lines []line
	// targets holds what each reference among the lines stands for, by its position. It has no lines if they were not found.
	targets map[int]target
}

// NewContext returns an empty context.
func NewContext() *Context {
	return &Context{index: newIndex(), named: map[string][]*source{}, results: map[string]*source{}, fileJobs: map[string]bool{}}
}

// Observe adds an event to what the model can see.
func (c *Context) Observe(e event.Event) {
	switch e.Kind {
	case event.Request:
		c.asking.noteChange()
	case event.Call:
		if text := writtenIn(e.Call); strings.Contains(text, "\n") {
			c.add(&source{call: e.Call, names: writingNames(e.Call), lines: writtenLines(e.Call, text)})
		}
	case event.Result:
		s := c.justRead
		if s == nil || s.call.ID != e.Call.ID || s.text != e.Text {
			s = c.read(e.Call, e.Text)
		}
		c.results[e.Call.ID] = s
		c.add(s)
		c.noteAsking(s, e.Text)
		c.noteJob(e.Call, e.Text)
	}
	c.justRead = nil
}

// read parses a result that is about to be added, and finds what its references stand for.
func (c *Context) read(call toolcall.Call, text string) *source {
	s := &source{call: call, names: resultNames(call), text: text, isFolded: hasMarker(text)}
	texts := strings.Split(text, "\n")
	if s.isFolded {
		texts = unshape(texts)
	}
	s.lines = parseLines(call, texts)
	for i, l := range s.lines {
		if r, ok := parseReference(l.text); ok {
			if s.targets == nil {
				s.targets = map[int]target{}
			}
			s.targets[i] = c.resolve(r, s.lines[:i])
		}
	}
	return s
}

func (c *Context) add(s *source) {
	s.file = s.call.Args().FilePath
	for _, name := range s.names {
		s.ranks = append(s.ranks, len(c.named[name]))
		c.named[name] = append(c.named[name], s)
	}
	for i := 1; i < len(s.lines); i++ {
		c.index.add(s, i-1)
	}
}

// unfolded returns the lines with each reference replaced by what it stands for, and whether all were found.
func (s *source) unfolded() (lines []line, whole bool) {
	if len(s.targets) == 0 {
		return s.lines, true
	}
	whole = true
	for i, l := range s.lines {
		if t, refers := s.targets[i]; t.found() {
			lines = append(lines, t.lines()...)
		} else {
			lines, whole = append(lines, l), whole && !refers
		}
	}
	return lines, whole
}

// writtenIn returns the text that a call writes: a file, the new side of an edit, a patch or a command line.
func writtenIn(call toolcall.Call) string {
	args := call.Args()
	return cmp.Or(args.Content, args.NewString, args.NewStr, args.FileText, args.Input, args.Command)
}

func writtenLines(call toolcall.Call, text string) []line {
	var lines []line
	for text := range strings.SplitSeq(text, "\n") {
		l := line{text: text, fixed: toolcall.IsNotice(text)}
		if call.Tool == "apply_patch" && text != "" && strings.ContainsAny(text[:1], "+- ") {
			l.body = 1
		}
		lines = append(lines, l)
	}
	return slices.Clip(lines)
}

// index finds the places where two lines with given bodies follow each other. Each look-up costs the same, however large it is.
type index struct {
	seed maphash.Seed
	// latest holds, for each pair of lines, its newest entry in places. Entry 0 is none.
	latest map[uint64]int32
	places []place
}

type place struct {
	source *source
	// line is the first of the two, and earlier is the entry before this one for the same pair.
	line, earlier int32
}

func newIndex() index {
	return index{seed: maphash.MakeSeed(), latest: map[uint64]int32{}, places: make([]place, 1)}
}

func (x *index) key(first, second line) (key uint64, ok bool) {
	const odd = 0x9e3779b97f4a7c15
	return maphash.String(x.seed, first.content())*odd + maphash.String(x.seed, second.content()), !first.fixed && !second.fixed
}

func (x *index) add(s *source, line int) {
	if key, ok := x.key(s.lines[line], s.lines[line+1]); ok {
		x.places = append(x.places, place{s, int32(line), x.latest[key]})
		x.latest[key] = int32(len(x.places) - 1)
	}
}

// find appends the newest few places of a pair of lines.
func (x *index) find(places []place, first, second line) []place {
	const maxPlaces = 8
	key, ok := x.key(first, second)
	for entry, n := x.latest[key], 0; ok && entry != 0 && n < maxPlaces; entry, n = x.places[entry].earlier, n+1 {
		places = append(places, x.places[entry])
	}
	return places
}

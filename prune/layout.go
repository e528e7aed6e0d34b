package prune

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"dsh-jev-sidecar/internal/toolcall/render"
	"dsh-jev-sidecar/prune/internal/segment"
)

// view is a choice of what the output shows.
type view struct {
	lines []bool
	// named are the scopes, in a search, whose hidden hits the markers count by file.
	named []bool
}

// layout turns a view into markers and parts, and measures it.
type layout struct {
	doc *segment.Document
	// offsets[i] is the size of the lines before line i.
	offsets []int
	// numbers[i] is the number that a marker gives to line i. One more follows the last line.
	numbers []int
	// ink[i] is the size of the lines before line i without their indentation, which costs next to no tokens.
	ink []int
	// ownLines says that the markers of a search give the lines that the hits have in their files.
	ownLines   bool
	hidden, in string // The markers' words.
	// note is the closing line, and saved says that the path of a saved original follows it.
	note   string
	saved  bool
	marker []byte // Reused by markerFor.
}

func newLayout(doc *segment.Document, options Options) *layout {
	l := &layout{doc: doc, hidden: options.Lang.T("prune.hidden"), in: options.Lang.T("prune.in"), ownLines: hitsAreNumbered(doc)}
	number := 1
	switch {
	case doc.Layout == render.Read:
		first := doc.Blocks[0].First
		number, l.note = doc.Lines[first].Number-first, options.Lang.T("prune.inFile")
	case l.ownLines && options.InHarness:
		l.note, l.saved = options.Lang.T("prune.inFiles"), true
	case options.InHarness:
		l.note, l.saved = options.Lang.T("prune.inOriginal"), true
	default:
		l.note = options.Lang.T("prune.inInput")
	}
	l.offsets, l.numbers = make([]int, len(doc.Lines)+1), make([]int, len(doc.Lines)+1)
	l.numbers[0], l.ink = number, make([]int, len(doc.Lines)+1)
	for i, line := range doc.Lines {
		l.offsets[i+1], l.numbers[i+1] = l.offsets[i]+len(line.Text)+1, l.numbers[i]+1
		l.ink[i+1] = l.ink[i] + len(line.Text) - len(line.Body) + len(strings.TrimSpace(line.Body)) + 1
		if l.saved && len(line.Text) > readLineCap {
			l.numbers[i+1] += len(wrap(line.Text)) - 1
		}
	}
	return l
}

// bytes returns the size of a range of lines.
func (l *layout) bytes(first, end int) int { return l.offsets[end] - l.offsets[first] }

// gaps yields each run of hidden lines with its marker. A run too short to be worth one is shown instead.
func (l *layout) gaps(v view) iter.Seq2[[2]int, []byte] {
	return func(yield func([2]int, []byte) bool) {
		for first := 0; first < len(v.lines); first++ {
			if v.lines[first] {
				continue
			}
			end := first
			for end < len(v.lines) && !v.lines[end] {
				end++
			}
			marker := l.markerFor(v, first, end)
			if worthHiding(l.ink[end]-l.ink[first], len(marker)) && !l.isPinhole(first, end) && !yield([2]int{first, end}, marker) {
				return
			}
			first = end
		}
	}
}

// isPinhole reports whether a gap would take one ordinary line out of some code. That saves a few tokens, and leaves the reader wondering.
func (l *layout) isPinhole(first, end int) bool {
	const longLineBytes = 300
	return l.doc.Kind == segment.Code && end-first == 1 && l.bytes(first, end) < longLineBytes
}

// worthHiding wants a marker to save twice its own size. A long list of files is of use in itself, so it need save only half its size.
func worthHiding(bytes, marker int) bool {
	return marker > 0 && bytes-marker > max(marker/2, 2*min(marker, 2*markerBytes))
}

// markerFor returns a gap's marker, which is valid until the next call. It is empty for a gap of a search that holds no hit.
func (l *layout) markerFor(v view, first, end int) []byte {
	lines := l.numbered(first, end)
	if lines[0] == 0 {
		return nil
	}
	marker := append(append(appendRange(append(l.marker[:0], "[jev "...), lines), ' '), l.hidden...)
	if l.doc.Kind == segment.Hits {
		marker = l.appendFiles(marker, v, first, end)
	}
	marker = append(marker, ']')
	l.marker = marker
	return marker
}

// numbered returns the range with which a gap's marker opens.
func (l *layout) numbered(first, end int) Range {
	if !l.ownLines {
		return Range{l.numbers[first], l.numbers[end] - 1}
	}
	for file := range l.filesIn(first, end) {
		return file.lines
	}
	return Range{}
}

func appendRange(marker []byte, lines Range) []byte {
	return strconv.AppendInt(append(strconv.AppendInt(marker, int64(lines[0]), 10), '-'), int64(lines[1]), 10)
}

// size returns the bytes of a view's output, without the locator.
func (l *layout) size(v view) int {
	size := l.bytes(0, len(v.lines)) + len(l.note)
	for gap, marker := range l.gaps(v) {
		size += len(marker) + 1 - l.bytes(gap[0], gap[1])
	}
	return size
}

func (l *layout) result(v view) Result {
	r := Result{NeedsOriginal: l.saved, Segments: len(l.doc.Blocks)}
	var output []string
	shown, hidden := 0, make([]bool, len(v.lines))
	show := func(end int) {
		if end > shown {
			r.Kept = append(r.Kept, Range{shown + 1, end})
		}
		for _, line := range l.doc.Lines[shown:end] {
			output = append(output, line.Text)
		}
	}
	for gap, marker := range l.gaps(v) {
		show(gap[0])
		output = append(output, string(marker))
		r.Hidden = append(r.Hidden, l.numbered(gap[0], gap[1]))
		shown = gap[1]
		setAll(hidden[gap[0]:gap[1]])
	}
	show(len(v.lines))
	r.text = strings.Join(append(output, l.note), "\n")
	for _, block := range l.doc.Blocks {
		if !slices.Contains(hidden[block.First:block.End], true) {
			r.SegmentsKept++
		}
	}
	return r
}

func setAll(flags []bool) {
	for i := range flags {
		flags[i] = true
	}
}

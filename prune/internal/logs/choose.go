package logs

import (
	"cmp"
	"slices"

	"dsh-jev-sidecar/internal/scores"
	"dsh-jev-sidecar/prune/internal/rank"
)

// Budget says how large the output is to be, in bytes.
type Budget struct {
	// Least is always filled. The rest, up to Most, is not spent deep within a run of like lines.
	Least, Most int
	// Tail is how much of each stream's end is kept whatever it says.
	Tail int
	// Marker is what each gap costs.
	Marker int
}

// Choose returns the lines to show. A nil network stands for the embedded one.
func (l *Log) Choose(budget Budget, network *rank.Network) []bool {
	c := l.newChoice(budget)
	c.keepEnds(budget)
	// The floors make sure of what a person would look for, where that is little. Where it is much, the network must tell it apart.
	for _, isFloor := range floors {
		c.keepAllOrNone(isFloor, budget.Most/2)
	}
	c.keepFirstFailures(min(c.size+budget.Most/3, budget.Most))
	eventful := l.eventful()
	for _, b := range scores.Descending(l.rank(cmp.Or(network, embedded()))) {
		if eventful[b] || c.size < budget.Least {
			c.keep(l.Blocks[b], budget.Most)
		}
	}
	return c.shown
}

// floors are the kinds of line that stay, the most important first.
var floors = []func(*line) bool{
	func(l *line) bool { return l.fails() && l.earlier[sameTemplate] == 0 },
	func(l *line) bool { return l.unusual(sameShape) },
	func(l *line) bool { return l.fails() && l.earlier[sameText] == 0 },
	func(l *line) bool { return l.latest() },
	func(l *line) bool { return l.unusual(sameTemplate) },
}

func (l *Log) holds(block Block, is func(*line) bool) bool {
	for i := block.First; i < block.End; i++ {
		if !l.lines[i].blank() && is(&l.lines[i]) {
			return true
		}
	}
	return false
}

// eventful marks the blocks that lie near a diagnostic, or near any line that is not one of a crowd.
func (l *Log) eventful() []bool {
	const reach = 20
	near := make([]bool, len(l.Blocks))
	for b, block := range l.Blocks {
		if !block.diagnostic && !l.holds(block, func(l *line) bool { return l.alike[sameShape] < crowd || l.odd }) {
			continue
		}
		for after := b; after < len(near) && l.Blocks[after].First < block.End+reach; after++ {
			near[after] = true
		}
		for before := b; before >= 0 && l.Blocks[before].End > block.First-reach; before-- {
			near[before] = true
		}
	}
	return near
}

// rank returns each block's log-odds of being needed. An account of a failure often runs over
// several blocks, so a block scores nearly as high as a good one near it, especially one before it.
func (l *Log) rank(network *rank.Network) []float64 {
	const lossPerByte, lossPerBlock = 0.002, 0.2
	odds := make([]float64, len(l.Blocks))
	for b, row := range l.Features() {
		score, _ := network.Score(row)
		odds[b] = float64(score)
	}
	loss := func(b int) float64 { return lossPerBlock + lossPerByte*float64(l.Bytes(l.Blocks[b])) }
	for b := 1; b < len(odds); b++ {
		odds[b] = max(odds[b], odds[b-1]-loss(b))
	}
	for b := len(odds) - 2; b >= 0; b-- {
		odds[b] = max(odds[b], odds[b+1]-2*loss(b))
	}
	return odds
}

// Bytes returns the size of a block.
func (l *Log) Bytes(block Block) int { return l.bytes(block.First, block.End) }

// choice is a set of lines to show, with the size of its output.
type choice struct {
	*Log
	shown        []bool
	size, marker int
}

func (l *Log) newChoice(budget Budget) *choice {
	c := &choice{Log: l, shown: make([]bool, len(l.lines)), size: budget.Marker, marker: budget.Marker}
	for i := range l.lines {
		if l.lines[i].fromHost {
			c.flip(i)
		}
	}
	return c
}

// flip shows a hidden line or hides a shown one. Showing one splits its gap, shortens it or closes it.
func (c *choice) flip(i int) {
	cost := c.bytes(i, i+1) - c.marker
	for _, neighbour := range [2]int{i - 1, i + 1} {
		if neighbour >= 0 && neighbour < len(c.shown) && !c.shown[neighbour] {
			cost += c.marker
		}
	}
	if c.shown[i] = !c.shown[i]; c.shown[i] {
		c.size += cost
	} else {
		c.size -= cost
	}
}

// keep shows a block with its heading, unless the output would then be over the limit.
func (c *choice) keep(block Block, limit int) bool {
	var added []int
	for _, lines := range [2][2]int{block.heading, {block.First, block.End}} {
		for i := lines[0]; i < lines[1]; i++ {
			if !c.shown[i] {
				c.flip(i)
				added = append(added, i)
			}
		}
	}
	if c.size <= limit || added == nil {
		return true
	}
	for _, i := range added {
		c.flip(i)
	}
	return false
}

// keepEnds keeps the tails of the last two streams, and the first block if it is small.
func (c *choice) keepEnds(budget Budget) {
	streams, limit := 0, 0
	for b, block := range slices.Backward(c.Blocks) {
		if c.lines[block.First].fromHost {
			continue
		}
		if b+1 == len(c.Blocks) || c.lines[block.End].fromHost {
			if streams++; streams > 2 {
				break
			}
			limit = min(c.size+budget.Tail, budget.Most)
		}
		if limit > 0 && !c.keep(block, limit) {
			limit = 0
		}
	}
	c.keep(c.Blocks[0], min(c.size+budget.Most/20, budget.Most))
}

// keepAllOrNone keeps every block that has such a line, if the output is then within the limit.
func (c *choice) keepAllOrNone(is func(*line) bool, limit int) {
	shown, size := slices.Clone(c.shown), c.size
	for _, block := range c.Blocks {
		if c.holds(block, is) && !c.keep(block, limit) {
			c.shown, c.size = shown, size
			return
		}
	}
}

// keepFirstFailures keeps the failure that comes first under each ruled title, the last title first.
// A summary lists failures that look alike, and the others often follow from that one.
func (c *choice) keepFirstFailures(limit int) {
	for b := len(c.Blocks) - 1; b > 0; b-- {
		if first := c.Blocks[b].First; c.Blocks[b].diagnostic && c.lines[first-1].has(rule) && c.holds(c.Blocks[b], (*line).fails) {
			c.keep(c.Blocks[b], limit)
		}
	}
}

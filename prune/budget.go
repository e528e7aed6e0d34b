package prune

// This file decides how large the output is. Usually the ranking does: the more one place stands out, the less is
// kept, and the floors always fit. Keep and the Ceiling instead impose a tight budget, to which the floors give way.

import (
	"math"
	"slices"
	"strings"

	"dsh-jev-sidecar/prune/internal/extent"
	"dsh-jev-sidecar/prune/internal/segment"
)

const (
	// minShare of the input always survives, or of hugeBytes if the input is larger.
	minShare, hugeBytes = 0.25, 60_000
	// maxShare is the most that a cut may leave. A smaller saving does not pay for the cut's notice and its risk.
	maxShare = 0.9
	// After maxRegrets, pruning stops for the conversation. Each regret before that gives back an equal part of what would be hidden.
	maxRegrets = 3
)

// A price is the share of the needed lines that we would give up to be rid of a whole text, so a block is kept if its density
// is above the price. The ranker is too sure of itself about reports, whose fixes reach further than their words do.
// It was fitted on changes to code and on questions about articles, so it is not sure enough about a look-up in anything but an article.
const reportPrice, requestPrice, lookUpPrice = 0.1, 0.2, 0.45

func (p *Plan) price() float64 {
	const briefBytes = 160
	switch {
	case len(p.input.Task) > briefBytes || strings.Contains(p.input.Task, "\n"):
		return reportPrice
	case (p.doc.Kind != segment.Prose || p.toFollow || p.records && p.namesOneRecord()) && extent.IsLookUp(p.input.Task):
		return lookUpPrice
	}
	return requestPrice
}

// wantedBytes returns the size of an output that holds the floors and every block that is worth its price.
// If that saves too little, the smallest cut that is allowed is still made where it hides next to nothing that is likely.
func (p *Plan) wantedBytes(c *chooser) int {
	const premium = 1.5
	price, most := p.price(), int(maxShare*float64(len(p.input.Text)))
	size := c.size(c.worthKeeping(price / c.scale()))
	// When one place stands out and all the rest is equally unlikely, all the rest could be worth its price. So the peak
	// also sets a cap, except for a report, whose fix is often not at the peak.
	if price > reportPrice || p.doc.Kind == segment.Prose {
		size = max(min(size, int(c.scale()*math.Pow(2/c.peak(), 0.25))), c.size(c.floor))
	}
	if size > most && c.size(c.hidingUpTo(premium*price*(1-maxShare))) <= most && p.needIsLocal(clearLocalOdds) {
		return most
	}
	return size
}

// hidingUpTo returns the blocks that are left when the least likely are hidden, until their shares add up to this much.
func (c *chooser) hidingUpTo(share float64) []bool {
	kept := slices.Repeat([]bool{true}, len(c.shares))
	for _, b := range slices.Backward(c.order) {
		if c.floor[b] {
			continue
		}
		if share -= c.shares[b]; share < 0 {
			break
		}
		kept[b] = false
	}
	return kept
}

// scale returns the size of which the output is a share. That is the input's, up to hugeBytes. What lies
// beyond counts for less the more one place stands out, since an answer is no longer for being in a longer page.
func (c *chooser) scale() float64 {
	total := float64(c.layout.bytes(0, len(c.doc.Lines)))
	return total - max(0, total-hugeBytes)*max(0, 1-2/c.peak())
}

func (o Options) overCeiling(text string) bool { return o.Ceiling > 0 && len(text) > o.Ceiling }

// mustCut reports whether the size is set from outside rather than by the ranking.
func (p *Plan) mustCut() bool { return p.options.Keep > 0 || p.options.overCeiling(p.input.Text) }

func (p *Plan) saves(size int) bool {
	return float64(size) <= maxShare*float64(len(p.input.Text)) && (!p.options.InHarness || len(p.input.Text)-size >= p.stepBytes())
}

// choose sets the budget and fills it.
func (p *Plan) choose(c *chooser) (view, Skip) {
	budget, tight := p.budget(c)
	if tight {
		return p.squeeze(c, budget)
	}
	if p.mustCut() || p.saves(budget) {
		v := c.view(c.atLeast(c.fill(budget), p.minBytes()))
		switch size := p.layout.size(v); {
		case p.mustCut() && size > p.options.Ceiling:
			return p.squeeze(c, p.options.Ceiling)
		case p.mustCut() || p.saves(size):
			return v, ""
		}
	}
	if !p.signal {
		return view{}, NoSignal
	}
	return view{}, NoSaving
}

// squeeze fills a tight budget.
func (p *Plan) squeeze(c *chooser, budget int) (view, Skip) {
	if budget >= len(p.input.Text) {
		return view{}, NoSaving
	}
	c.tighten(budget)
	blocks, kept := c.fill(budget), 0.0
	for i, share := range c.shares {
		if blocks[i] {
			kept += share
		}
	}
	// If the one block that matters does not fit under the ceiling, dsh's own cut to the head and tail serves better than ours.
	best := slices.Index(c.shares, slices.Max(c.shares))
	missed := p.options.Keep == 0 && !blocks[best] && c.shares[best] > kept
	if v := c.view(blocks); kept > 0 && !missed && p.layout.size(v) <= budget {
		return v, ""
	}
	return view{}, Indivisible
}

func (p *Plan) minBytes() int {
	return int(math.Ceil(minShare * float64(min(len(p.input.Text), hugeBytes))))
}

// budget returns the most bytes that the output may have, and whether that budget is tight.
func (p *Plan) budget(c *chooser) (bytes int, tight bool) {
	total := len(p.input.Text)
	if bytes, tight = int(p.options.Keep*float64(total)), p.options.Keep > 0; !tight {
		if p.risk > 0 {
			bytes = c.size(c.hidingUpTo(riskAllowance / p.risk))
		} else {
			bytes = p.wantedBytes(c)
		}
		bytes = max(bytes, p.minBytes())
		bytes += (total - bytes) * min(p.options.Regrets, maxRegrets) / maxRegrets
	}
	if p.options.overCeiling(p.input.Text) && bytes > p.options.Ceiling {
		return p.options.Ceiling, true
	}
	return bytes, tight
}

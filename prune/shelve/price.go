package shelve

import (
	"slices"

	"dsh-jev-sidecar/internal/conversation/event"
)

// All prices here are in uncached tokens.

const (
	// In public conversations, a turn that begins is followed by about this many steps, and by more the longer it has gone on.
	baseSteps, stepsPerStep, maxSteps = 40, 0.3, 200
	// A young conversation is trusted to last only so many times its steps so far. One that ends sooner never repays a shelving.
	maxStepsPerStep = 1.75
	stubTokens      = 45
	// A model reads some of what was set aside again, at the full price. With a model in the loop that was about a quarter.
	// It may also take one more step to do so, which sends the whole context again.
	rereadShare, maxRereadTokens, stepTokens = 0.25, 8000, 500
	// A broken cache may cost what has been saved so far, and maxLoss of what has been spent. More is risked only if quickSteps repay it.
	maxLoss, quickSteps = 0.12, 20
)

func estimate(e event.Event) int {
	const perMessage = 4
	if e.System { // Only some hosts give their prompt as a message, and the decision must not depend on that.
		return 0
	}
	bytes := len(e.Text) + e.ThoughtBytes
	if e.Kind == event.Call {
		bytes = len(e.Call.Arguments)
	}
	return Tokens(bytes) + perMessage
}

type prices struct {
	// before[i] is the size of the context before event i.
	before     []int
	cached     int
	cachePrice float64
	steps      float64
	// stake is the most that may be risked on a broken cache.
	stake float64
}

func newPrices(in Input) prices {
	p := prices{before: make([]int, len(in.Context)+1), cached: min(in.Cached, len(in.Context)), cachePrice: in.CachePrice}
	spent, taken := 0.0, 0.0
	for i, e := range in.Context {
		if p.before[i+1] = p.before[i] + estimate(e); e.Kind == event.Reply {
			taken++
			spent += p.cachePrice * float64(p.before[i])
		}
	}
	p.steps = min(maxStepsPerStep*taken, baseSteps+stepsPerStep*taken, maxSteps)
	p.stake = max(0, in.Saved) + maxLoss*(spent+float64(p.total()))
	return p
}

func (p prices) total() int { return p.before[len(p.before)-1] }

// broken is what the next request pays more, if tokens are freed and the first change is to the event at that position.
// It pays in full for what was cached after the change, and no longer for what is freed.
func (p prices) broken(first, freed int) float64 {
	return float64(p.before[max(first, p.cached)]-p.before[first]-freed) * (1 - p.cachePrice)
}

// gain is what that is likely to save. The conversation may also end at once, so a cost that is repaid slowly must be within the stake.
func (p prices) gain(first, freed int) float64 {
	broken := p.broken(first, freed)
	if broken > max(p.stake, quickSteps*p.cachePrice*float64(freed)) {
		return 0
	}
	risk := min(rereadShare*float64(freed), maxRereadTokens) + p.cachePrice*float64(p.total()-freed) + stepTokens
	return p.steps*p.cachePrice*float64(freed) - broken - risk
}

// worthwhile returns the results from the one on that gains most, or none. Earlier ones would break more cache than they repay.
func (p prices) worthwhile(results []Result) (best []Result) {
	freed, most := 0, 0.0
	for i, r := range slices.Backward(results) {
		freed += r.tokens - stubTokens
		if gain := p.gain(r.Position, freed); gain > most && freed >= minFreedTokens {
			best, most = results[i:], gain
		}
	}
	return best
}

// Check returns what the broken cache will cost, and whether that is still worth it once everything is known: after
// is the context with its stubs, and with the text put back into any result that referred to what has gone.
func Check(in Input, after []event.Event) (cost float64, pays bool) {
	p, first := newPrices(in), 0
	for first < len(after) && after[first].Text == in.Context[first].Text {
		first++
	}
	freed := p.total() - newPrices(Input{Context: after}).total()
	return p.broken(first, freed), freed > 0 && p.gain(first, freed) > 0
}

// Tokens estimates the size of so many bytes. That is enough to compare prices, and far quicker than counting.
func Tokens(bytes int) int { return bytes * 10 / 36 }

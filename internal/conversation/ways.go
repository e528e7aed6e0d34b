package conversation

import (
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/prune"
	"dsh-jev-sidecar/prune/fold"
)

// newWays returns the ways to shorten a result, in the order in which they are applied.
func (h Host) newWays() []shorten.Way {
	if h.Ways != nil {
		return h.Ways()
	}
	return []shorten.Way{
		prune.Way(),
		fold.Way(),
	}
}

package prune

import (
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/toolcall/render"
	"dsh-jev-sidecar/prune/internal/extent"
	"dsh-jev-sidecar/prune/internal/rank"
	"dsh-jev-sidecar/prune/internal/segment"
)

// This file is all that scripts/fit needs to fit the weights. Pruning itself uses none of it.
type (
	// Network scores the blocks of one kind of text. Options.Model takes one for each kind.
	Network = rank.Network
	// FeatureWeights are a Network's weights for one feature.
	FeatureWeights = rank.FeatureWeights
)

// Describe returns the blocks of an input with their features, as the ranker sees them.
func Describe(input Input) rank.Description {
	doc := segment.Split(render.Parse(input.Tool, input.Text), input.Tool, input.Path)
	return rank.Describe(doc, rank.Request{Task: input.Task, Path: input.Path, Pattern: input.Pattern})
}

// RequestFeatures returns the features by which a request is judged to need one place or the whole text.
func RequestFeatures(request string) []string { return extent.Features(request) }

// DescribeRisk returns the features of each block of a read of code, and those of its lines that a cut could hide.
// For any other result it returns nothing. It does not ask whether the need is local, so as to give more examples.
func DescribeRisk(r shorten.Result) (features RiskFeatures, hideable []string) {
	if r.Call.Tool != "read" || exemption(r) != "" {
		return nil, nil
	}
	p, skip := ranked(inputOf(r))
	if skip != "" || !p.midWork() {
		return nil, nil
	}
	hideable, shown := make([]string, len(p.doc.Blocks)), p.local.view(make([]bool, len(p.doc.Blocks))).lines
	for b, block := range p.doc.Blocks {
		for i := block.First; i < block.End; i++ {
			if !shown[i] {
				hideable[b] += p.doc.Lines[i].Text + "\n"
			}
		}
	}
	return p.riskFeatures(), hideable
}

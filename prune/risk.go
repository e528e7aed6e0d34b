package prune

// The ranker says where one need lies. An agent in the middle of some work has several, and goes on to edit most of
// the files that it reads. So for its code we estimate the chance that each block is edited or quoted later, and hide
// only as much as a small allowance of that risk covers.
//
// The estimate is a regression over real conversations, on the features in riskfeatures.go. It trusts the ranking
// less than the ranking trusts itself, and looks for the names that the request and the latest calls use.

import (
	_ "embed"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"dsh-jev-sidecar/internal/scores"
	"dsh-jev-sidecar/prune/internal/extent"
	"dsh-jev-sidecar/prune/internal/segment"
)

// riskAllowance is the most that the risks of a cut's hidden blocks may add up to. It is set by
// cross-validation, so that under one cut in twenty hides a line that is later edited or quoted.
const riskAllowance = 0.035

// midWork reports whether the text is code that an agent reads on its way through some larger piece of work.
// A clear question of fact has one answer, whatever calls led to the file.
func (p *Plan) midWork() bool {
	return p.options.InHarness && p.doc.Kind == segment.Code && p.signal && !p.mustCut() &&
		(len(p.input.Earlier) > 0 || len(p.input.Task) > extent.MaxShort) &&
		(p.price() != lookUpPrice || !p.needIsLocal(clearLocalOdds))
}

// RiskWeights give each feature's part in the logarithm of a block's risk.
type RiskWeights map[string]float64

//go:embed risk.json
var riskJSON []byte

var embeddedRiskWeights = sync.OnceValue(func() (weights RiskWeights) {
	if err := json.Unmarshal(riskJSON, &weights); err != nil {
		panic("prune: the embedded weights are unreadable: " + err.Error())
	}
	return weights
})

// risks returns each block's part of the risk, and the sum.
func (p *Plan) risks() (shares []float64, total float64) {
	weights, features := p.options.Risk, p.riskFeatures()
	if weights == nil {
		weights = embeddedRiskWeights()
	}
	shares = make([]float64, len(p.doc.Blocks))
	for _, name := range slices.Sorted(maps.Keys(features)) { // The order of a sum shows in its last digits.
		for b, value := range features[name] {
			shares[b] += weights[name] * value
		}
	}
	for _, logRisk := range shares {
		total += math.Exp(logRisk)
	}
	scores.Softmax(shares)
	return shares, total
}

// stepBytes returns the least saving that is worth the risk of one more step, which sends the whole context again.
// One cut in twenty needs that step, and a saving is had again at each of some twenty later ones.
func (p *Plan) stepBytes() int {
	const least, promptBytes, odds = 1000, 27_000, 20 * 20
	context := promptBytes
	for _, call := range p.input.Earlier {
		context += len(call.Arguments) + len(*call.Text)
	}
	return least + context/odds
}

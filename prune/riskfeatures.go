package prune

// The features of this file say how likely a block of code is to be edited or quoted later in the conversation.
// After any change to them, fit the weights again with scripts/fit.

import (
	"iter"
	"math"
	"path"
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/lexical"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/prune/internal/rank"
	"dsh-jev-sidecar/prune/internal/segment"
)

// RiskFeatures holds, by the name of a feature, its value for each block.
type RiskFeatures map[string][]float64

func (p *Plan) riskFeatures() RiskFeatures {
	features := RiskFeatures{}
	p.addRanking(features)
	p.addMentions(features)
	p.addShape(features)
	p.addPurpose(features)
	return features
}

func (p *Plan) eachBlock(value func(b int, block segment.Block) float64) []float64 {
	values := make([]float64, len(p.doc.Blocks))
	for b, block := range p.doc.Blocks {
		values[b] = value(b, block)
	}
	return values
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// addRanking describes what the ranker makes of each block and of its surroundings.
func (p *Plan) addRanking(features RiskFeatures) {
	const leastDensity = 1e-3
	own := p.eachBlock(func(b int, _ segment.Block) float64 { return p.local.density(b) + leastDensity })
	for name, densities := range map[string][]float64{"rank": own, "rank near": p.smoothed(own), "rank in scope": p.greatestInScope(own)} {
		features[name] = p.eachBlock(func(b int, _ segment.Block) float64 { return math.Log(densities[b]) })
	}
}

// addMentions describes the blocks to which the request, the latest calls and their results point.
func (p *Plan) addMentions(features RiskFeatures) {
	const recentCalls, bytesOfEach = 12, 2000
	var arguments, results []string
	for _, call := range latest(p.input.Earlier, recentCalls) {
		arguments = append(arguments, call.Arguments[:min(len(call.Arguments), bytesOfEach)])
		if call.Tool != "read" { // Another file shares many names with this one, and points at none.
			results = append(results, (*call.Text)[:min(len(*call.Text), bytesOfEach)])
		}
	}
	blocksWith := p.blocksByName()
	for name, texts := range map[string][]string{"asked": {p.input.Task, p.input.Hint}, "called": arguments, "shown": results} {
		named := p.namedBy(texts, blocksWith)
		features[name], features[name+" near"], features[name+" in scope"] = named, p.smoothed(named), p.greatestInScope(named)
	}
	features["found in scope"] = p.greatestInScope(p.eachBlock(func(b int, _ segment.Block) float64 { return oneIf(slices.Contains(p.found, b)) }))
	features["line cited"] = p.citedByNumber()
}

// blocksByName lists the blocks that hold each identifier of several words.
func (p *Plan) blocksByName() map[string][]int {
	blocksWith := map[string][]int{}
	for b, block := range p.doc.Blocks {
		for _, line := range p.doc.Lines[block.First:block.End] {
			for _, token := range lexical.Tokens(line.Body) {
				if !isCompound(token) {
					continue
				}
				if blocks := blocksWith[token]; len(blocks) == 0 || blocks[len(blocks)-1] != b {
					blocksWith[token] = append(blocks, b)
				}
			}
		}
	}
	return blocksWith
}

// isCompound reports whether a token has a capital or an underscore inside it.
func isCompound(token string) bool {
	return strings.ContainsFunc(token[1:], func(r rune) bool { return r == '_' || r >= 'A' && r <= 'Z' })
}

// namedBy returns 1 for a block that alone has an identifier of the texts, and less the more blocks share it.
func (p *Plan) namedBy(texts []string, blocksWith map[string][]int) []float64 {
	named, counted := make([]float64, len(p.doc.Blocks)), map[string]bool{}
	for _, text := range texts {
		for _, token := range lexical.Tokens(text) {
			if blocks := blocksWith[token]; blocks != nil && !counted[token] {
				counted[token] = true
				for _, b := range blocks {
					named[b] = max(named[b], 1/math.Sqrt(float64(len(blocks))))
				}
			}
		}
	}
	return named
}

// citedByNumber returns how near each block is to a line whose number the request gives, as a plan does.
func (p *Plan) citedByNumber() []float64 {
	const reachLines = 20
	cited := rank.CitedLines(p.input.Task, path.Base(slashed(p.input.Path)))
	return p.eachBlock(func(_ int, block segment.Block) float64 {
		distance := math.Inf(1)
		for _, number := range cited {
			distance = min(distance, float64(max(p.layout.numbers[block.First]-number, number-p.layout.numbers[block.End-1], 0)))
		}
		return math.Exp(-distance / reachLines)
	})
}

func (p *Plan) isNamedIn(text string) bool {
	return p.input.Path != "" && strings.Contains(text, path.Base(slashed(p.input.Path)))
}

// addShape describes what sort of lines each block has, and where it lies. New code tends to go at the end of a file.
func (p *Plan) addShape(features RiskFeatures) {
	const endBytes = 1000
	features["size"] = p.eachBlock(func(_ int, block segment.Block) float64 { return math.Log(float64(block.Bytes)) })
	features["statements"] = p.eachBlock(func(_ int, block segment.Block) float64 {
		return math.Log1p(float64(countOf(p.doc.Classes[block.First:block.End], segment.Text)))
	})
	features["in a function"] = p.eachBlock(func(_ int, block segment.Block) float64 {
		header := p.doc.Scopes[p.doc.OuterScope(block.Scope)].Header
		return oneIf(header >= 0 && strings.Contains(p.doc.Lines[header].Body, "("))
	})
	features["at the end"] = p.eachBlock(func(_ int, block segment.Block) float64 {
		return math.Exp(-float64(p.layout.bytes(block.End, len(p.doc.Lines))) / endBytes)
	})
}

func countOf(classes []segment.Class, class segment.Class) (count int) {
	for _, c := range classes {
		if c == class {
			count++
		}
	}
	return count
}

// addPurpose describes the file as a whole, and so how likely it is to be changed at all rather than only consulted.
func (p *Plan) addPurpose(features RiskFeatures) {
	const recentCalls = 12
	reads := 0
	for _, call := range latest(p.input.Earlier, recentCalls) {
		reads += int(oneIf(call.Tool == "read"))
	}
	changed := slices.ContainsFunc(p.input.Earlier, func(call toolcall.Call) bool {
		return call.Tool == "edit" && p.isNamedIn(call.Arguments)
	})
	for name, value := range map[string]float64{
		"bias":            1,
		"file size":       math.Log(float64(len(p.input.Text))),
		"file statements": float64(countOf(p.doc.Classes, segment.Text)) / float64(len(p.doc.Lines)),
		"file of tests":   oneIf(aboutTests().MatchString(path.Base(slashed(p.input.Path)))),
		"file asked for":  oneIf(p.isNamedIn(p.input.Task)),
		"file searched":   oneIf(len(p.found) > 0),
		"file edited":     oneIf(changed),
		"other reads":     math.Log1p(float64(reads)),
	} {
		features[name] = slices.Repeat([]float64{value}, len(p.doc.Blocks))
	}
}

// greatestInScope returns, for each block, the greatest value in its definition.
func (p *Plan) greatestInScope(values []float64) []float64 {
	byScope, greatest := make([]float64, len(p.doc.Scopes)), make([]float64, len(values))
	for b, block := range p.doc.Blocks {
		scope := p.doc.OuterScope(block.Scope)
		byScope[scope] = max(byScope[scope], values[b])
	}
	for b, block := range p.doc.Blocks {
		greatest[b] = byScope[p.doc.OuterScope(block.Scope)]
	}
	return greatest
}

// smoothed returns the mean of the values around each block, in which a block counts for less the further away it is.
func (p *Plan) smoothed(values []float64) []float64 {
	const reachBytes = 600
	sums, weights := make([]float64, len(values)), make([]float64, len(values))
	for _, blocks := range []iter.Seq2[int, segment.Block]{slices.All(p.doc.Blocks), slices.Backward(p.doc.Blocks)} {
		sum, weight := 0.0, 0.0
		for b, block := range blocks {
			bytes := float64(block.Bytes)
			fade := math.Exp(-bytes / 2 / reachBytes)
			sum, weight = sum*fade, weight*fade
			sums[b], weights[b] = sums[b]+sum+values[b]*bytes/2, weights[b]+weight+bytes/2
			sum, weight = (sum+values[b]*bytes)*fade, (weight+bytes)*fade
		}
	}
	for b := range sums {
		sums[b] /= weights[b]
	}
	return sums
}

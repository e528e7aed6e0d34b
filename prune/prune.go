// Package prune cuts a large tool result down to the lines that a request needs.
//
// Way is pruning as a conversation applies it, and Run prunes one text. Beneath both,
// Prepare ranks the text locally, a judge may rate the plan's Probes, and Cut chooses.
//
// The output is the input's own whole lines, in order, with a marker in each gap.
// Blocks are ranked and a budget is filled: scores can widen the budget, but none
// is too low to be kept. On any doubt the result passes whole, with the reason.
package prune

import (
	"cmp"
	"context"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/internal/toolcall/render"
	"dsh-jev-sidecar/prune/internal/rank"
	"dsh-jev-sidecar/prune/internal/segment"
)

// Input is one tool result and what it was called for.
type Input struct {
	// Tool is the tool's name. With none, the layout is told from the text.
	Tool string
	// Text is dsh's rendering of the result, or plain text.
	Text string
	// Task is what the user asked for.
	Task string
	// Path and Pattern are the call's arguments, and Hint is the assistant's
	// current text. They inform the local score and are never sent.
	Path, Pattern, Hint string
	// Earlier are the calls whose results the model can still see, oldest first. They are never sent either.
	Earlier []toolcall.Call
	// Workspace is the root to which the paths of a search are made relative before they are sent.
	Workspace string
}

// Options say when and how far to cut. The zero value cuts whatever is worth cutting.
type Options struct {
	// Keep fixes the output's share of the input's bytes, markers included, and
	// skips the decision whether to cut. Zero lets the ranking decide.
	Keep float64
	// A result with fewer tokens, or a task with fewer characters, passes whole.
	MinTokens, MinTaskChars int
	// Ceiling is the most bytes that the output may have, without the saved
	// original's path. It outranks every floor. Zero is none.
	Ceiling int
	// Regrets counts the cuts of this conversation that the model had to undo.
	Regrets int
	// InHarness says that the model will get hidden lines back with dsh's read:
	// from the file itself, or else from the saved Original.
	InHarness bool
	Lang      i18n.Lang
	// Model replaces the embedded ranker's weights, for cross-validation.
	Model rank.Model
	// Risk does the same for the weights of risk.go.
	Risk RiskWeights
}

// OptionsFrom returns the options that the settings give.
func OptionsFrom(settings config.Prune) Options {
	return Options{MinTokens: settings.MinTokens, MinTaskChars: settings.MinTaskChars}
}

// Plan is a result that has been segmented and ranked locally. It is not safe for concurrent use.
type Plan struct {
	input   Input
	options Options
	doc     *segment.Document
	// local chooses by the local ranking alone.
	local *chooser
	// signal is false when the request says nothing about this text.
	signal bool
	layout *layout
	// toFollow says that the text is a plan or a patch, and records that it is mostly one table.
	toFollow, records bool
	// found are the blocks to which a search has just led the model.
	found []int
	// risk is how many blocks an agent in the middle of its work is expected to use. Otherwise it is zero.
	risk float64
	// passages are those that Probes returned, in its order.
	passages []passage
}

// Prepare ranks a result locally, or says why it must pass whole whatever a judge might say.
func Prepare(input Input, options Options) (*Plan, Skip) {
	p, skip := ranked(input, options)
	if skip != "" {
		return nil, skip
	}
	if options.Keep == 0 && !p.needIsLocal(minLocalOdds) {
		return nil, WantsAll
	}
	if p.midWork() {
		var shares []float64
		shares, p.risk = p.risks()
		p.local = p.newChooser(shares)
	}
	if !p.mustCut() && !p.saves(p.local.size(p.local.floor)) {
		return nil, NoSaving
	}
	return p, ""
}

// ranked returns a plan with the ranker's shares, before any decision whether to cut.
func ranked(input Input, options Options) (*Plan, Skip) {
	if skip := skipUnparsed(input, options); skip != "" {
		return nil, skip
	}
	result := render.Parse(input.Tool, input.Text)
	input.Path = cmp.Or(input.Path, result.Path)
	if skip := skipParsed(input, options, result); skip != "" {
		return nil, skip
	}
	p := &Plan{input: input, options: options, doc: segment.Split(result, input.Tool, input.Path)}
	if len(p.doc.Blocks) < 2 {
		return nil, Indivisible
	}
	shares, signal := rank.Rank(p.doc, rank.Request{Task: input.Task, Hint: input.Hint, Path: input.Path, Pattern: input.Pattern}, options.Model)
	p.signal, p.layout = signal, newLayout(p.doc, options)
	p.found = foundBlocks(p.doc, input.Earlier)
	p.toFollow, p.records = p.isToBeFollowed(), p.isRecords()
	p.discountInlineTests(shares)
	p.local = p.newChooser(shares)
	return p, ""
}

// Cut chooses what to keep. ratings answer the plan's Probes, in order; with
// none the local ranking stands alone. If one is missing the result passes whole.
func (p *Plan) Cut(ratings []float64) Result {
	c := *p.local // A copy, since a tight budget replaces its floors and its map.
	if len(ratings) > 0 {
		if !p.readable(ratings) {
			return Whole(p.input.Text, Skip(judge.Malformed))
		}
		c = *p.fuse(ratings)
	}
	visible, skip := p.choose(&c)
	if skip != "" {
		return Whole(p.input.Text, skip)
	}
	return p.layout.result(visible)
}

// Run prunes one result. A nil rater ranks locally. If the judgment fails, the
// result is the whole text with the fault as its Skip, beside the error.
func Run(ctx context.Context, input Input, options Options, rater judge.Rater) (Result, error) {
	plan, skip := Prepare(input, options)
	if skip != "" {
		return Whole(input.Text, skip), nil
	}
	return plan.judged(ctx, rater)
}

func (p *Plan) judged(ctx context.Context, rater judge.Rater) (Result, error) {
	if rater == nil {
		return p.Cut(nil), nil
	}
	task, probes := p.Probes(rater.Mask)
	if len(probes) == 0 {
		return p.Cut(nil), nil
	}
	ratings, err := rater.Rate(ctx, task, probes)
	if err == nil && !p.readable(ratings.P) {
		err = judge.Errorf(judge.Malformed, "a passage was not rated")
	}
	var result Result
	if err != nil {
		result = Whole(p.input.Text, Skip(judge.AsError(err).Fault))
	} else {
		result = p.Cut(ratings.P)
	}
	result.Receipt = ratings.Receipt
	return result, err
}

package prune

import (
	"context"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/toolcall"
)

// Way returns pruning as a conversation applies it.
func Way() shorten.Way { return WayWith(nil) }

// WayWith is Way with other weights of risk, for cross-validation.
func WayWith(risk RiskWeights) shorten.Way {
	return shorten.Way{Name: "prune", Shorten: func(ctx context.Context, r shorten.Result) shorten.Change { return shortenResult(ctx, r, risk) }}
}

func shortenResult(ctx context.Context, r shorten.Result, risk RiskWeights) shorten.Change {
	if r.Call.ShowsOutput() {
		return ShortenOutput(r, nil)
	}
	if !r.Settings.Prunes(r.Call.Tool) {
		return shorten.Change{}
	}
	if skip := exemption(r); skip != "" {
		return shorten.Change{Skip: string(skip)}
	}
	input, options := inputOf(r)
	options.Risk = risk
	plan, skip := Prepare(input, options)
	if skip != "" {
		return shorten.Change{Skip: string(skip)}
	}
	result, err := plan.judged(ctx, r.Rater)
	if err != nil && r.Settings.Prune.Fallback == config.Local {
		result = plan.Cut(nil)
	}
	change := shorten.Change{Skip: string(result.Skip), Pieces: len(plan.doc.Blocks), PiecesKept: result.SegmentsKept, Fault: err}
	if result.Skip != "" {
		return change
	}
	if change.Text, change.Kept, change.Hidden = result.Text(""), result.Kept, result.Hidden; result.NeedsOriginal {
		change.Original, change.Hidden = Original(r.Text), nil
		change.Text = result.Text(r.Locate(change.Original))
	}
	return change
}

func inputOf(r shorten.Result) (Input, Options) {
	args, options := r.Call.Args(), OptionsFrom(r.Settings.Prune)
	options.Keep, options.Ceiling, options.Regrets = r.Keep, r.Ceiling, r.Regrets
	options.InHarness, options.Lang = r.Recovery == shorten.WithRead, r.Lang
	return Input{
		Tool: r.Call.Tool, Text: r.Text, Task: r.Request, Path: args.Target(), Pattern: args.Pattern, Hint: r.Hint, Workspace: r.Workspace,
		Earlier: r.Earlier,
	}, options
}

// exemption returns why a call's result must pass whole, whatever it holds.
func exemption(r shorten.Result) Skip {
	switch {
	case r.Call.Failed:
		return ToolError
	case r.Call.Nested:
		return Nested
	case r.Call.IsNarrowedRead():
		return Narrowed
	case r.Repeat:
		return Repeat
	case r.Recovery == shorten.None:
		return Unrecoverable
	case r.Keep > 0 || r.Call.Tool != "read":
	case toolcall.LeadsToInstructions(r.Workspace, r.Call.Args().FilePath):
		return InstructionFile
	case r.Settings.Fold.Enabled && seenWhole(r):
		return SeenWhole
	}
	if hidden, _ := Markers(r.Text); len(hidden) > 0 && r.Recovery == shorten.WithRead {
		return AlreadyCut
	}
	return ""
}

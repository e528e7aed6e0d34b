// Package shelve sets aside the results of earlier turns that a new request does not need.
//
// Every result is sent again with each later request to the model, so setting one aside
// saves on all of them. But changing an old message breaks the provider's prompt cache from
// there on, and a cached token costs a small part of an uncached one. So two things are decided:
//
//   - What stays. The results are ranked against the request, and a budget is filled with the best (rank.go).
//   - Whether the rest is worth it, and from which result on. The tokens that are freed must repay
//     the broken cache within the steps that are likely to follow (price.go).
//
// Each result that goes is replaced by a stub, which says how to get it back (stub.go).
package shelve

import (
	"cmp"
	"context"
	"slices"

	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/judge/redact"
	"dsh-jev-sidecar/internal/toolcall"
)

// Input is a conversation as a user's turn begins.
type Input struct {
	// Context is what the model can see, and Cached is how many of those events the provider has cached.
	Context []event.Event
	Cached  int
	// Request is what the user has just said.
	Request string
	// Workspace is the folder against which relative paths are resolved.
	Workspace string
	// CachePrice is what a cached token costs, as a share of an uncached one.
	CachePrice float64
	// Saved is about what shortening has saved this conversation so far, in uncached tokens.
	Saved float64
	// Regrets counts the results that the model has had to get back.
	Regrets int
	// Admit, if there is a judge, returns a result as it was before folding and its rater, which is nil if it may not leave.
	Admit func(call toolcall.Call) (string, judge.Rater)
}

// Choice is what to set aside.
type Choice struct {
	// Results are in the order of the context.
	Results []Result
	Receipt judge.Receipt
	// Fault is the judge's failure. The Results are then the local ranking's.
	Fault error
}

// Result is an earlier result that can be set aside.
type Result struct {
	// Position is its place in the context.
	Position int
	// Files are those whose text it shows, and Changed says that one may have been changed since.
	Files   []string
	Changed bool

	call   toolcall.Call
	text   string
	tokens int
	// turn counts the turns before its own.
	turn int
	// need orders the results, and a result that is sure stays whatever the budget.
	need float64
	sure bool
}

const (
	// minContextTokens is the size under which a conversation is never touched.
	minContextTokens = 20_000
	// A result under minResultTokens is not worth a stub, and a turn that frees under minFreedTokens is not worth its risk.
	minResultTokens, minFreedTokens = 80, 3000
	// The results that are sure to stay go into a budget first, and the next best fill what is left.
	// Each regret adds as much again.
	budgetTokens = 1500
)

// Choose returns the results to set aside. Most turns have none, and learn that from sizes alone.
func Choose(ctx context.Context, in Input) Choice {
	prices, results := newPrices(in), candidates(in.Context)
	if prices.total() < minContextTokens || len(prices.worthwhile(results)) == 0 {
		return Choice{}
	}
	history := readHistory(in.Context)
	results = slices.DeleteFunc(history.describe(results), func(r Result) bool { return r.mustStay(in.Workspace) })
	terms := history.rank(results, in.Request)
	choice := Choice{Results: prices.worthwhile(overBudget(results, in.Regrets))}
	if len(choice.Results) > 0 && in.Admit != nil {
		if choice.Receipt, choice.Fault = consult(ctx, in, results, terms); choice.Fault == nil {
			choice.Results = prices.worthwhile(overBudget(results, in.Regrets))
		}
	}
	return choice
}

// candidates returns the large results of the tools that can be asked again.
func candidates(context []event.Event) (results []Result) {
	turn := 0
	for i, e := range context {
		if e.Kind == event.Request {
			turn++
		}
		if e.Kind == event.Result && !e.Mixed && isShelvable(e.Call) && estimate(e) >= minResultTokens && !IsStub(e.Text) {
			results = append(results, Result{Position: i, call: e.Call, text: e.Text, tokens: estimate(e), turn: turn})
		}
	}
	return results
}

// isShelvable holds for a call that gathered text, and for an edit, whose result may echo a part of its file.
func isShelvable(call toolcall.Call) bool {
	return call.Gathers() || slices.Contains([]string{"edit", "write", "str_replace_editor"}, call.Tool)
}

// mustStay holds for what the agent is to follow, and for a credential file, of which we keep no copy.
func (r Result) mustStay(workspace string) bool {
	names := append([]string{r.call.Args().URL, r.call.Args().Target()}, r.Files...)
	return slices.ContainsFunc(names, toolcall.IsToFollow) || slices.ContainsFunc(names[1:], redact.IsCredentialFile) ||
		slices.ContainsFunc(r.Files, func(file string) bool { return toolcall.LeadsToInstructions(workspace, file) })
}

// overBudget returns, in their order, the results that are left once the best have filled the budget.
func overBudget(results []Result, regrets int) (rest []Result) {
	budget := budgetTokens * (1 + regrets)
	for _, r := range results {
		if r.sure {
			budget -= r.tokens
		}
	}
	for _, r := range byNeed(results) {
		if r.sure {
			continue
		}
		if budget -= r.tokens; budget < 0 {
			rest = append(rest, *r)
		}
	}
	slices.SortFunc(rest, func(a, b Result) int { return a.Position - b.Position })
	return rest
}

func byNeed(results []Result) []*Result {
	ordered := make([]*Result, len(results))
	for i := range results {
		ordered[i] = &results[i]
	}
	slices.SortStableFunc(ordered, func(a, b *Result) int { return cmp.Or(cmp.Compare(b.need, a.need), b.Position-a.Position) })
	return ordered
}

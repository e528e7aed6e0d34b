package conversation

import (
	"context"
	"math"
	"slices"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/internal/toolcall/render"
	"dsh-jev-sidecar/ledger"
	"dsh-jev-sidecar/screen"
)

// sharedJudgment is the rater that the ways are given. Screening's questions ride along
// with the first that a way asks, so that a result costs one judgment and one wait.
type sharedJudgment struct {
	judge.Rater
	// alone asks screening's questions when they had nothing to ride with. It is outside the limit of a turn.
	alone  func() judge.Rater
	dryRun func(judge.Plan)

	riders []judge.Probe
	// answers are the riders', once they have been asked.
	answers []float64
	receipt judge.Receipt
	err     error
}

// newJudgment returns nil when nothing about the text is to be judged, or none of it may leave the machine.
func (c *Conversation) newJudgment(call toolcall.Call, text string) *sharedJudgment {
	if c.Settings.Backend == config.Local || !c.Settings.Prunes(call.Tool) && !c.Settings.Screens(call.Tool) {
		return nil
	}
	source, newClient := judge.Source{Call: call, Text: text, Workspace: c.Workspace}, c.Judge
	rater, err := newClient(c.budget.forWait(c.Settings, c.waitOf(call))).Admit(source)
	if err != nil {
		return nil
	}
	unhurried := c.budget.forScreening(c.Settings)
	return &sharedJudgment{Rater: rater, dryRun: c.DryRun, alone: func() judge.Rater {
		rater, _ := newClient(unhurried).Admit(source) // It has just been admitted.
		return rater
	}}
}

// noticeCalls shows the judge's client the calls of one kind of event, for what they reveal of credential files. A new
// result is noticed in Decide instead, because folding may take from it the lines that say which file it shows.
func (c *Conversation) noticeCalls(kind event.Kind, events []event.Event) {
	if c.Settings.Backend == config.Local {
		return
	}
	var calls []toolcall.Call
	for _, e := range events {
		if call := c.Call(e.Call.ID); e.Kind == kind {
			if kind == event.Result {
				call.Text = new(c.Unfolded(call.ID, e.Text))
			}
			calls = append(calls, call)
		}
	}
	// The look that follows a result does for a call that cannot remove a file.
	if slices.ContainsFunc(calls, func(call toolcall.Call) bool { return kind == event.Result || !call.OnlyReads() }) {
		c.Judge(nil).Notice(c.Workspace, calls...)
	} else if calls != nil {
		c.Judge(nil).Learn(c.Workspace, calls...)
	}
}

// Rate asks the probes together with any riders. A caller whose own were all answered has not failed.
func (j *sharedJudgment) Rate(ctx context.Context, task string, probes []judge.Probe) (judge.Ratings, error) {
	all := slices.Concat(probes, j.riders)
	if j.dryRun != nil {
		plan, err := j.PlanRate(task, all)
		j.dryRun(plan)
		return judge.Ratings{P: make([]float64, len(probes))}, err
	}
	ratings, err := j.Rater.Rate(ctx, task, all)
	j.receipt, j.err = ratings.Receipt, err
	if !judge.Is(err, judge.TurnBudget) {
		j.answers, j.riders = ratings.P[len(probes):], nil
	}
	ratings.P = ratings.P[:len(probes)]
	return ratings, errorOf(ratings.P, err)
}

func errorOf(answers []float64, err error) error {
	if slices.ContainsFunc(answers, math.IsNaN) {
		return err
	}
	return nil
}

// screens reports whether the result of a call, which follows the earlier ones, is screened at all.
func screens(settings config.Settings, earlier toolcall.Calls, call toolcall.Call) bool {
	return settings.Screens(call.Tool) || settings.ScreensOutsideText() && earlier.BringsOutsideText(call)
}

// beginScreening gets screening's questions ready to ride along, and returns the function that completes it.
func (w *work) beginScreening() (finish func(context.Context)) {
	subject, j := w.subject, w.judging
	if !screens(subject.Settings, subject.Earlier, subject.Call) {
		return func(context.Context) {}
	}
	if !subject.Settings.Screens(subject.Call.Tool) {
		subject.Rater, j = nil, nil // A judge screens only the tools that the user has listed.
	}
	rendering, options := render.Parse(subject.Call.Tool, subject.Text), screen.OptionsFrom(subject.Settings.Screen)
	content := rendering.Content()
	page := screen.Prepare(content, options, subject.Rater)
	if j != nil {
		j.riders = page.Probes()
	}
	return func(ctx context.Context) {
		var answers []float64
		var err error
		if j != nil {
			if len(j.riders) > 0 && options.WorthAsking(content) {
				j.Rater = j.alone()
				_, _ = j.Rate(ctx, "", nil) // The riders' answers and error are kept in j.
			}
			answers, err = j.answers, errorOf(j.answers, j.err)
		}
		w.Screened = new(page.Finding(answers, err))
		// The rows of a read carry line numbers of their own.
		for i, lines := range w.Screened.Lines {
			if rendering.Layout == render.Read {
				w.Screened.Lines[i] = toolcall.Range{rendering.Lines[lines[0]-1].Number, rendering.Lines[lines[1]-1].Number}
			}
		}
	}
}

// onlyScreen screens what the host could show of a result that cannot be changed, and records what was passed over.
func (c *Conversation) onlyScreen(ctx context.Context, result Result) Decision {
	skipped := func(feature ledger.Feature, outcome ledger.Outcome) {
		kind := ledger.Kind{Feature: feature, Tool: result.Call.Tool, Backend: c.Settings.Backend, Outcome: outcome, Skip: result.Unread}
		c.record(func() ledger.Record { return ledger.Record{Kind: kind} })
	}
	if c.Settings.Prunes(result.Call.Tool) {
		skipped(ledger.Prune, "")
	}
	switch {
	case !screens(c.Settings, c.finished, result.Call):
		return Decision{}
	case result.Text == "":
		skipped(ledger.Screen, ledger.Unscreened)
		return Decision{}
	}
	w := c.newWork(result.Call, result.Text)
	w.runEarly(c.withDeadline(ctx, w), nil)
	defer w.cancel()
	c.conclude(w)
	return w.Decision
}

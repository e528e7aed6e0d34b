package conversation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/task"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/screen"
)

// Result is a tool's result on its way to the model.
type Result struct {
	Call toolcall.Call `json:"call"`
	// Text is what the host would show by itself.
	Text string `json:"text"`
	// Unread says why the result cannot be changed, such as "too-large". Text is then only what stands beside an image, if anything.
	Unread string `json:"unread"`
	// Filtered says that another plugin may have taken secrets out of Text, so nothing that it has not seen may be added.
	Filtered bool `json:"filtered"`
}

// Decision is what to give the model for a result.
type Decision struct {
	// Change holds the new text, or why there is none. In shadow mode the host must not apply it.
	shorten.Change
	// Warning is a notice for the model, about planted instructions.
	Warning string
	// Screened is nil for a tool that is not screened.
	Screened *screen.Finding
	// Backend is who ranked and screened: local for a text that may not leave, whatever the settings name.
	Backend string
	Receipt judge.Receipt
}

// work is one result, from when it is first seen until the books have it.
type work struct {
	Decision
	// subject is what the first way is given. Its text is whole, even if the host has cut it to stock.
	subject shorten.Result
	stock   string
	started time.Time
	waited  time.Duration
	// judging is nil when no judge takes part.
	judging *sharedJudgment
	// changes are those of the ways that have run, in their order.
	changes []namedChange
	// early is closed when what needs no context has been done.
	early  chan struct{}
	cancel context.CancelFunc
}

type namedChange struct {
	shorten.Change
	way string
}

// Anticipate starts on a result while other calls are still running, so that
// their judgments overlap. Decide takes the work over if the text is still the same.
// The channel closes when Decide would no longer have to wait.
func (c *Conversation) Anticipate(result Result) <-chan struct{} {
	w := c.newWork(result.Call.Memoized(c.calls[result.Call.ID]), result.Text)
	c.anticipated[result.Call.ID] = w
	ctx, ways := c.withDeadline(context.Background(), w), c.ways
	go func() {
		// No caller could recover here. The work is then left undone, and the result passes whole.
		defer func() { _ = recover() }()
		w.runEarly(ctx, ways)
	}()
	return w.early
}

// Decide returns what the model should be given for a result.
func (c *Conversation) Decide(ctx context.Context, result Result) Decision {
	result.Call = result.Call.Memoized(c.calls[result.Call.ID])
	if result.Unread != "" {
		return c.onlyScreen(ctx, result)
	}
	text, limit := result.Text, cmp.Or(c.seenCap, c.Cap)
	if limit.Applies(result.Call) {
		text = toolcall.Unspill(result.Text)
		c.seenCap = limit.Having(result.Text, text != result.Text)
	}
	restored := false
	if limit.Applies(result.Call) && !result.Filtered {
		text, restored = toolcall.Calls(c.finished).Untruncate(result.Call, text)
	}
	if c.Settings.Backend != config.Local {
		client, finished := c.Judge(nil), result.Call
		finished.Text = &text
		client.Learn(c.Workspace, finished)
		defer client.Notice(c.Workspace) // Started any sooner, its look would hold up that of the judgment.
	}
	w := c.newWork(result.Call, text)
	if w.stock = result.Text; restored { // dsh has cut it, even if all of it would fit under the cap.
		w.subject.Ceiling = cmp.Or(w.subject.Ceiling, len(result.Text))
	}
	if early := c.takeAnticipated(ctx, w); early != nil {
		w = early
	} else {
		w.runEarly(c.withDeadline(ctx, w), c.ways)
	}
	defer w.cancel()
	w.runLate(ctx, c.ways[len(w.changes):], cmp.Or(c.seenCap, c.Cap))
	c.conclude(w)
	return w.Decision
}

func (c *Conversation) newWork(call toolcall.Call, text string) *work {
	w := &work{started: time.Now(), early: make(chan struct{}), Decision: Decision{Backend: config.Local}}
	w.subject = shorten.Result{
		Call: call, Text: text, Request: task.From(c.requests, c.Settings.Prune.MinTaskChars), Hint: c.hint,
		Lang: c.Lang(), Workspace: c.Workspace, Settings: c.Settings,
		Earlier: c.finished, Repeat: c.cuts[call.Identity(c.Workspace)] != nil, Regrets: c.cuts.regrets(),
		Ceiling: cmp.Or(c.seenCap, c.Cap).Ceiling(call, text), Keep: c.Keep,
		Recovery: c.Recovery, Locate: c.Store.Locate,
	}
	if w.judging = c.newJudgment(call, text); w.judging != nil {
		w.subject.Rater, w.Backend = w.judging, c.Settings.Backend
	}
	return w
}

// takeAnticipated waits for the work that was started on the same call, and returns it if it was for the same text.
func (c *Conversation) takeAnticipated(ctx context.Context, fresh *work) *work {
	id := fresh.subject.Call.ID
	early := c.anticipated[id]
	if early == nil {
		return nil
	}
	delete(c.anticipated, id)
	defer context.AfterFunc(ctx, early.cancel)()
	<-early.early
	was, is := early.subject, fresh.subject
	if was.Text == is.Text && was.Ceiling == is.Ceiling && was.Repeat == is.Repeat {
		early.stock = fresh.stock
		return early
	}
	// The new judgment comes mostly from the cache, and has what is left of the time.
	c.abandon(early, "superseded")
	fresh.started = early.started
	return nil
}

// withDeadline ends the wait for the judge shortly before the host gives up, which leaves time to fall back and to reply.
func (c *Conversation) withDeadline(ctx context.Context, w *work) context.Context {
	if c.Impatient {
		ctx, w.cancel = context.WithDeadline(ctx, w.started.Add(c.patience()))
	} else {
		ctx, w.cancel = context.WithCancel(ctx)
	}
	return ctx
}

func (c *Conversation) patience() time.Duration {
	allowed := time.Duration(c.Settings.Prune.TimeoutMs) * time.Millisecond
	return allowed - min(allowed/10, 100*time.Millisecond)
}

// runEarly applies the ways that need no context, and screens the original. It touches nothing but the work.
func (w *work) runEarly(ctx context.Context, ways []shorten.Way) {
	defer close(w.early)
	if first := slices.IndexFunc(ways, func(way shorten.Way) bool { return way.Observe != nil }); first >= 0 {
		ways = ways[:first]
	}
	finish := w.beginScreening()
	w.run(ctx, ways)
	finish(ctx)
	if w.judging != nil {
		w.Receipt = w.judging.receipt
	}
}

// runLate applies the ways that need the context. If the whole of a spilled result
// still does not fit after them, the host's own head and tail stay as they are.
func (w *work) runLate(ctx context.Context, ways []shorten.Way, limit toolcall.Cap) {
	change, changes := w.Change, w.changes
	if w.run(ctx, ways); w.subject.Ceiling > 0 && limit.Measure(w.Text) > limit.Size {
		w.Change, w.changes = change, changes
	}
}

// run applies ways, each to what the one before has left.
func (w *work) run(ctx context.Context, ways []shorten.Way) {
	for _, way := range ways {
		subject := w.subject
		subject.Text = cmp.Or(w.Text, subject.Text)
		change := way.Shorten(ctx, subject)
		w.changes = append(w.changes, namedChange{change, way.Name})
		if w.Text == "" && (change.Text != "" || w.Skip == "") {
			change.Fault = cmp.Or(w.Fault, change.Fault)
			w.Change = change
		} else if change.Text != "" {
			w.Text = change.Text
		}
	}
}

// conclude makes the decision safe to carry out, and says what the user and the model must be told.
func (c *Conversation) conclude(w *work) {
	call, shadow := w.subject.Call, c.Settings.Prune.Shadow
	if w.Screened != nil && w.Screened.Suspect {
		w.Warning = w.Screened.Notice(w.subject.Lang, call.Label())
		c.tell(true, func(lang i18n.Lang) string { return w.Screened.Alert(lang, call.Label()) })
	}
	if w.judging != nil {
		c.tellFault(w.judging.err)
	}
	w.waited = time.Since(w.started)
	switch {
	case w.Text == "" || shadow:
		c.enter(w, "")
	case w.Original != "" && c.Store.Save(w.Original) != nil:
		c.enter(w, "save-failed")
		w.Change = shorten.Change{Skip: "save-failed"}
	default:
		c.decided[call.ID] = w
	}
}

func (c *Conversation) tell(warning bool, say func(i18n.Lang) string) {
	if c.Tell != nil {
		c.Tell(warning, say)
	}
}

// tellFault tells of a lasting fault and what to do about it, once in a conversation.
func (c *Conversation) tellFault(err error) {
	if err == nil {
		return
	}
	if failure := judge.AsError(err); failure.Lasting() && !c.told[failure.Fault] {
		c.told[failure.Fault] = true
		c.tell(true, failure.In)
	}
}

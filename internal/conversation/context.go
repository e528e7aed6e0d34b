package conversation

import (
	"cmp"
	"slices"

	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/task"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/ledger"
)

// view is what the model can see now. Rebuild starts it afresh.
type view struct {
	// events are as the model has them, or would have them outside shadow mode.
	events []event.Event
	// cached is how many of them the provider has been sent, unchanged since.
	cached int
	// absent is about how many more tokens they would have without us.
	absent int
	ways   []shorten.Way
	calls  map[string]toolcall.Call
	// finished are the calls that have a result, in order. It is only appended to, so early work may read it.
	finished []toolcall.Call
	hint     string
	catalog  skills
	// foreseen is set from the choice of what to shelve until the next event.
	foreseen *foreseen
}

// foreseen is the context that shelving has asked the host for, with ways that have observed it. If it comes, it needs no mending.
type foreseen struct {
	ways   []shorten.Way
	events []event.Event
}

func (f *foreseen) matches(events []event.Event) bool {
	return f != nil && slices.EqualFunc(f.events, events, func(a, b event.Event) bool {
		return a.Kind == b.Kind && a.Text == b.Text && a.Call.ID == b.Call.ID && a.Call.Arguments == b.Call.Arguments
	})
}

// Observe notes events that have just entered the context.
func (c *Conversation) Observe(events ...event.Event) {
	for _, e := range events {
		e, c.foreseen = c.complete(e), nil
		observe(c.ways, e)
		c.followOffer(e)
		if regret := c.see(e); regret != nil {
			c.chargeRegret(*regret, e)
		}
		if c.followShelf(e, true); e.Kind == event.Reply {
			c.shelf.saved += c.Settings.Shelve.CachePrice * float64(c.absent)
		}
		if c.meterEvent(e); c.Settings.Prune.Shadow {
			c.label(e)
		}
	}
	c.noticeCalls(event.Call, events)
}

// Rebuild replaces all that the model can see. Nothing that it is shown is charged for again.
// A result that refers to what has gone is mended, and Mended has its new text.
func (c *Conversation) Rebuild(events []event.Event) {
	old := c.view
	c.view = view{calls: make(map[string]toolcall.Call, len(events)/3), events: make([]event.Event, 0, len(events))}
	if slices.ContainsFunc(events, func(e event.Event) bool { return e.Kind == event.Request }) {
		c.requests = nil // A compaction can take them all, and then the last ones still stand.
	}
	completed := make([]event.Event, len(events))
	for i, e := range events {
		if toolcall.HasFixedCut(e.Text) { // dsh alone no longer shows what we pretended to shorten.
			delete(c.pretended, e.Call.ID)
		}
		if e.Kind == event.Call {
			e.Call = e.Call.Memoized(old.calls[e.Call.ID])
		}
		completed[i] = c.complete(e)
	}
	var mended []event.Event
	if old.foreseen.matches(completed) {
		c.ways, mended = old.foreseen.ways, old.foreseen.events
	} else {
		c.ways, mended = c.mend(old.ways, completed)
	}
	c.unsent = nil
	for i, e := range mended {
		if e.Text != completed[i].Text {
			c.replace(completed[i], Replacement{CallID: e.Call.ID, Text: e.Text}, ledger.Fold)
		}
		c.see(e)
		c.followShelf(e, false)
	}
	c.noticeCalls(event.Result, events)
	c.meterRebuild(completed, mended)
	// A new sidecar knows of no change, so it takes the cache to be whole.
	for i := range min(len(old.events), len(mended), c.cached) {
		if old.events[i].Text != mended[i].Text {
			c.cached = i
			break
		}
	}
}

// Mended returns the new texts that the host has yet to put in place of earlier results.
func (c *Conversation) Mended() (replacements []Replacement) {
	replacements, c.unsent = c.unsent, nil
	return replacements
}

// mend returns new ways that have observed the events, and the events with each result mended that needs it.
func (h Host) mend(old []shorten.Way, events []event.Event) ([]shorten.Way, []event.Event) {
	fresh, mended := h.newWays(), slices.Clone(events)
	if old == nil {
		old = h.newWays()
	}
	for i := range mended {
		for n, way := range fresh {
			if e := &mended[i]; way.Mend != nil && e.Kind == event.Result && !e.Mixed {
				e.Text = cmp.Or(way.Mend(*e, old[n].Restore), e.Text)
			}
		}
		observe(fresh, mended[i])
	}
	return fresh, mended
}

func observe(ways []shorten.Way, e event.Event) {
	for _, way := range ways {
		if way.Observe != nil {
			way.Observe(e)
		}
	}
}

// complete gives a result its call, settles the decision on it, and returns it as the model would have it outside shadow mode.
func (c *Conversation) complete(e event.Event) event.Event {
	switch e.Kind {
	case event.Call:
		e.Call = e.Call.Memoized(c.calls[e.Call.ID])
		c.calls[e.Call.ID] = e.Call
	case event.Result:
		failed := e.Call.Failed
		e.Call = c.Call(e.Call.ID)
		e.Call.Failed = failed
		c.settle(e.Call.ID, e.Text)
		if text, ok := c.pretended[e.Call.ID]; ok && c.Settings.Prune.Shadow {
			e.Text = text
		}
	}
	return e
}

// see adds one event to the view, and returns the regret that it shows, if any.
func (c *Conversation) see(e event.Event) (r *regret) {
	switch e.Kind {
	case event.Request:
		c.requests, c.lang = withRequest(c.requests, e.Text), ""
	case event.Reply:
		c.hint, c.cached = e.Text, len(c.events)
		c.step++
	case event.Result:
		c.absent += c.shelf.shortenedBy[e.Call.ID]
		call := e.Call
		call.Text = new(e.Text)
		c.finished = append(c.finished, call)
		if r = c.followCuts(e); r != nil {
			c.meterRegret(ledger.Prune, r.callID, e.Call.ID)
		}
	}
	c.events = append(c.events, e)
	c.catalog.see(e)
	return r
}

// Call returns the call with that id as the model wrote it. One that is not in the context has no Tool.
func (c *Conversation) Call(id string) toolcall.Call {
	call := c.calls[id]
	call.ID = id
	return call
}

// Unfolded returns a result of the context with all that its markers refer to put back.
func (c *Conversation) Unfolded(callID, text string) string {
	for _, way := range slices.Backward(c.ways) {
		if way.Undo != nil {
			text = cmp.Or(way.Undo(callID), text)
		}
	}
	return text
}

// withRequest returns the latest requests. No more of one is kept than any feature reads.
func withRequest(requests []string, text string) []string {
	const maxBytes = 60_000
	return slices.Concat(requests[max(0, len(requests)+1-task.Recent):], []string{text[:min(len(text), maxBytes)]})
}

// label tells the trial what the agent went on to use, and records each hit and miss.
func (c *Conversation) label(e event.Event) {
	for _, label := range c.Trial.Observe(e) {
		c.record(func() ledger.Record { return label })
	}
}

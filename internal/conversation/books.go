package conversation

import (
	"cmp"
	"sync"
	"time"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/meter"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/tokens"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/ledger"
	"dsh-jev-sidecar/prune/shelve"
)

func (c *Conversation) record(record func() ledger.Record) {
	if c.Record != nil {
		c.Record(record)
	}
}

// Decline says that the host did not carry out its decision on a call, and why.
func (c *Conversation) Decline(callID, reason string) {
	c.abandon(c.anticipated[callID], reason)
	if w := c.decided[callID]; w != nil {
		delete(c.decided, callID)
		c.enter(w, reason)
	}
}

// settle enters the decision on a call, given the text that the model got.
func (c *Conversation) settle(callID, shown string) {
	if change, ok := c.proposed[callID]; ok {
		if delete(c.proposed, callID); change.After == shown {
			c.enterReplacement(change)
		}
	}
	c.abandon(c.anticipated[callID], "superseded") // Another plugin blocked the result, so Decide never came.
	if w := c.decided[callID]; w != nil && shown == w.Text {
		c.Decline(callID, "")
	} else {
		c.Decline(callID, "overruled")
	}
}

// noteChange tells the host of a change that has been made, and returns about how many tokens it saves.
func (c *Conversation) noteChange(change Change) int {
	if c.Changed != nil {
		c.Changed(change)
	}
	c.tellMeter(func(m *meter.Meter) { m.Change(change.Way, change.Call.ID, change.Before, change.After) })
	saved := shelve.Tokens(len(change.Before) - len(change.After))
	c.shelf.shortenedBy[change.Call.ID] += saved
	return saved
}

// enterReplacement records a change to an earlier result: a stub, or a result that was folded anew.
func (c *Conversation) enterReplacement(change Change) {
	c.noteChange(change)
	kind := ledger.Kind{Feature: change.Way, Tool: change.Call.Tool, Backend: c.Settings.Backend, Shadow: c.Settings.Prune.Shadow}
	if shelve.IsStub(change.After) {
		kind.Outcome = ledger.Shelved
	} else {
		kind.Outcome = ledger.Mended
	}
	c.record(func() ledger.Record {
		return ledger.Record{Kind: kind, StockTokens: tokens.Count(change.Before), ShownTokens: tokens.Count(change.After)}
	})
}

// enter records a result: what each way made of it, and what screening found. undone says why its change was not made.
func (c *Conversation) enter(w *work, undone string) {
	// The features shared one judgment and one wait, so only the first that took part is charged.
	paid := false
	charge := func(r *ledger.Record, tookPart bool) {
		if tookPart && !paid {
			backend := r.Backend
			*r, paid = r.WithReceipt(w.Receipt), true
			r.Backend, r.WaitMs = backend, int((w.waited+time.Millisecond-1)/time.Millisecond)
		}
	}
	shadow, before := c.Settings.Prune.Shadow, w.stock
	for _, change := range w.changes {
		r := ledger.Record{Kind: ledger.Kind{
			Feature: ledger.Feature(change.way), Tool: w.subject.Call.Tool, Backend: w.Backend, Skip: change.Skip, Shadow: shadow,
		}}
		charge(&r, change.Pieces > 0)
		if change.Text != "" && undone == "" {
			c.enterChange(w, r, change, before)
			before = change.Text
		} else if change.Text != "" || change.Skip != "" {
			r.Skip = cmp.Or(r.Skip, undone)
			c.record(func() ledger.Record { return r })
		}
	}
	if shadow && w.Text != "" {
		c.pretended[w.subject.Call.ID] = w.Text
	}
	if w.Screened != nil {
		r := screenRecord(w)
		charge(&r, true)
		accounted := c.Cap.Size > 0
		c.record(func() ledger.Record {
			if accounted { // Only in dsh is the warning part of a context that we account for.
				r.NoticeTokens = tokens.Count(w.Warning)
			}
			return r
		})
	}
}

// enterChange records a change that was made, or pretended. before is what the model would have got without it.
func (c *Conversation) enterChange(w *work, r ledger.Record, change namedChange, before string) {
	c.shelf.saved += float64(c.noteChange(Change{r.Feature, w.subject.Call, before, change.Text}))
	r.Outcome, r.Segments, r.KeptSegments = ledger.Cut, change.Pieces, change.PiecesKept
	if len(change.Kept) == 0 {
		r.Outcome, r.Backend = ledger.Folded, config.Local
	}
	if change.Fault != nil {
		r.Backend, r.Skip = config.Local, string(judge.AsError(change.Fault).Fault)
	}
	if r.Outcome == ledger.Cut {
		c.cutBy[w.subject.Call.ID] = r.Backend
	}
	counted := sync.OnceValue(func() ledger.Record {
		r.StockTokens, r.ShownTokens = tokens.Count(before), tokens.Count(change.Text)
		r.OriginalTokens, r.FixedCutTokens = r.StockTokens, tokens.Count(toolcall.FixedCut(before))
		if before == w.stock && w.subject.Text != w.stock {
			r.OriginalTokens = tokens.Count(w.subject.Text)
		}
		return r
	})
	if r.Shadow && len(change.Kept) > 0 {
		c.Trial.Cut(counted(), w.subject.Call, w.subject.Text, change.Kept, len(change.Text))
	}
	c.record(counted)
}

func screenRecord(w *work) ledger.Record {
	kind := ledger.Kind{
		Feature: ledger.Screen, Tool: w.subject.Call.Tool, Backend: w.Backend, Outcome: ledger.Clean, Skip: string(w.Screened.Fault),
	}
	if w.Screened.Suspect {
		kind.Outcome = ledger.Suspect
	} else if kind.Skip != "" {
		kind.Outcome = ledger.Unscreened
	}
	return ledger.Record{Kind: kind}
}

// abandon stops a judgment of text that will not reach the model, if there is one, and records what was paid for it.
func (c *Conversation) abandon(w *work, reason string) {
	if w == nil {
		return
	}
	delete(c.anticipated, w.subject.Call.ID)
	w.cancel()
	<-w.early
	kind := ledger.Kind{Feature: ledger.Prune, Tool: w.subject.Call.Tool, Backend: w.Backend, Skip: reason}
	if w.Receipt.Requests > 0 {
		c.record(func() ledger.Record { return ledger.Record{Kind: kind}.WithReceipt(w.Receipt) })
	}
}

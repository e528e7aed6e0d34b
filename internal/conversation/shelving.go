package conversation

import (
	"context"
	"slices"
	"strings"
	"time"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/internal/toolcall/render"
	"dsh-jev-sidecar/ledger"
	"dsh-jev-sidecar/prune"
	"dsh-jev-sidecar/prune/shelve"
)

// Replacement is a new text for an earlier result.
type Replacement struct {
	CallID string `json:"callId"`
	Text   string `json:"text"`
}

// File is one whose text is leaving the context, for the overwrite guard.
type File struct {
	Path string `json:"path"`
	// KeptText holds the results that still show some of it.
	KeptText string `json:"keptText"`
}

// shelf is what has been set aside. Like the cuts, it is recognised in the context, by its stubs.
type shelf struct {
	// unseen holds, by the identity of a read, the lines that the model has not read again.
	unseen map[string][]toolcall.Range
	// gone holds the identities of the other calls, and the paths of the saved originals. Each leads to its call's id.
	gone map[string]string
	// regrets counts the steps that went back for something, and lastRegret is the latest of them.
	regrets, lastRegret int
	// saved is about what all the ways have saved so far, in uncached tokens. Shelving may risk it.
	saved float64
	// shortenedBy holds, by the id of its call, how many tokens each result is shorter than it would have been.
	shortenedBy map[string]int
}

// shelve sets aside what the request does not need, if that pays. It returns the files that leave the context.
func (c *Conversation) shelve(ctx context.Context, request string, lang i18n.Lang) []File {
	if !c.Settings.Shelve.Enabled || c.Recovery != shorten.WithRead {
		return nil
	}
	started := time.Now()
	in := shelve.Input{
		Context: c.events, Cached: c.cached, Request: request, Workspace: c.Workspace,
		CachePrice: c.Settings.Shelve.CachePrice, Saved: c.shelf.saved, Regrets: c.shelf.regrets,
	}
	if c.Settings.Backend != config.Local {
		client := c.Judge(c.budget.forWait(c.Settings, "turn")) // One client looks for credential files once.
		in.Admit = func(call toolcall.Call) (string, judge.Rater) { return c.admitEarlier(client, call) }
	}
	choice := shelve.Choose(ctx, in)
	if len(choice.Results) == 0 && choice.Receipt.Requests == 0 {
		return nil
	}
	after, originals := c.withStubs(choice.Results, lang)
	ways, after := c.mend(c.ways, after)
	cost, pays := shelve.Check(in, after)
	r := ledger.Record{Kind: ledger.Kind{Feature: ledger.Shelve, Backend: c.Settings.Backend, Shadow: c.Settings.Prune.Shadow}}
	switch c.tellFault(choice.Fault); {
	case choice.Fault != nil && c.Settings.Prune.Fallback != config.Local:
		r.Skip = string(judge.AsError(choice.Fault).Fault)
	case !pays:
		r.Skip = "no-saving"
	case !r.Shadow && slices.ContainsFunc(originals, func(text string) bool { return c.Store.Save(text) != nil }):
		r.Skip = "save-failed"
	}
	if choice.Fault == nil && choice.Receipt.Model == "" && choice.Receipt.Requests == 0 { // No judge was asked, so this is no judgment.
		r.Backend = config.Local
	}
	r.WaitMs = int(time.Since(started).Milliseconds())
	c.record(func() ledger.Record { return r.WithReceipt(choice.Receipt) })
	if r.Skip != "" {
		return nil
	}
	c.shelf.saved -= cost
	c.foreseen = &foreseen{ways, after}
	files := c.leavingFiles(choice.Results, after)
	for i, e := range after {
		if e.Text != c.events[i].Text {
			c.replace(c.events[i], Replacement{CallID: e.Call.ID, Text: e.Text}, ledger.Shelve)
		}
	}
	if r.Shadow {
		unsent := c.unsent
		c.Rebuild(after)
		c.unsent = unsent
	}
	return files
}

func (c *Conversation) admitEarlier(client *judge.Client, call toolcall.Call) (string, judge.Rater) {
	source := judge.Source{Call: call, Text: c.Unfolded(call.ID, ""), Workspace: c.Workspace}
	rater, _ := client.Admit(source) // What may not leave gets no rater, and is ranked here alone.
	return source.WithoutAddresses(), rater
}

// withStubs returns the context with the results replaced, and the originals that must be saved first.
func (c *Conversation) withStubs(results []shelve.Result, lang i18n.Lang) (events []event.Event, originals []string) {
	events = slices.Clone(c.events)
	for _, r := range results {
		e := &events[r.Position]
		text := c.Unfolded(e.Call.ID, e.Text)
		// A result that was cut has its whole text saved already.
		_, path := prune.Markers(text)
		if path == "" && r.NeedsOriginal() {
			original := prune.Original(text)
			path, originals = c.Store.Locate(original), append(originals, original)
		}
		e.Text = r.Stub(lang, text, path)
	}
	return events, originals
}

func (c *Conversation) leavingFiles(results []shelve.Result, after []event.Event) (files []File) {
	index := map[string]int{}
	for _, r := range results {
		for _, path := range r.Files {
			if path = toolcall.Resolve(c.Workspace, path); index[path] == 0 {
				files = append(files, File{Path: path})
				index[path] = len(files)
			}
		}
	}
	kept := make([][]string, len(files))
	for _, e := range after {
		if e.Kind != event.Result || shelve.IsStub(e.Text) {
			continue
		}
		// One command can print many files, and many parts of each.
		shown, _ := e.Call.Files()
		text, given := "", map[int]bool{}
		for _, path := range shown {
			if n := index[toolcall.Resolve(c.Workspace, path)]; n > 0 && !given[n] {
				if text == "" {
					text = c.Unfolded(e.Call.ID, e.Text) + "\n"
				}
				kept[n-1], given[n] = append(kept[n-1], text), true
			}
		}
	}
	for n := range files {
		files[n].KeptText = strings.Join(kept[n], "")
	}
	return files
}

// replace asks the host to change an earlier result. The books get it once the change is seen in the context.
func (c *Conversation) replace(e event.Event, replacement Replacement, way ledger.Feature) {
	c.unsent = append(c.unsent, replacement)
	change := Change{Way: way, Call: e.Call, Before: e.Text, After: replacement.Text}
	if c.Settings.Prune.Shadow {
		c.pretended[e.Call.ID] = replacement.Text
		c.enterReplacement(change)
	} else {
		c.proposed[e.Call.ID] = change
	}
}

// followShelf notes a stub, or charges for a call that goes back for what one stands for. A result that
// is not live may have been there before the stub was, so it proves nothing. A new sidecar meters it as a cost all the same,
// so as not to overstate a saving.
func (c *Conversation) followShelf(e event.Event, live bool) {
	if e.Kind != event.Result || e.Call.Failed && live {
		return
	}
	s := &c.shelf
	isStub := shelve.IsStub(e.Text)
	if isStub && s.gone[e.Call.ID] == "" {
		stub, _ := shelve.ParseStub(e.Text)
		identity := e.Call.Identity(c.Workspace)
		s.gone[e.Call.ID], s.gone[identity], s.gone[stub.Original] = e.Call.ID, e.Call.ID, e.Call.ID
		s.unseen[identity] = append(s.unseen[identity], stub.Rows)
		if !c.Settings.Prune.Shadow {
			c.Store.Keep(stub.Original)
		}
	}
	if isStub || len(s.gone) == 0 || !live && c.metering.joined {
		return
	}
	callID := s.goesBackFor(e, e.Call.Identity(c.Workspace))
	if callID != "" {
		c.meterRegret(ledger.Shelve, callID, e.Call.ID)
	}
	if callID != "" && live {
		c.chargeRegret(regret{cut{callID: callID, tool: e.Call.Tool}, ledger.Unshelved}, e)
		if s.lastRegret != c.step {
			s.regrets, s.lastRegret = s.regrets+1, c.step
		}
	}
}

// goesBackFor returns the id of the call whose result this one fetches again. A command is run again for its own reasons.
func (s *shelf) goesBackFor(e event.Event, identity string) (callID string) {
	if target := e.Call.Args().Target(); toolcall.IsSavedResult(target) {
		return s.gone[target]
	}
	if callID = s.gone[identity]; callID == "" || e.Call.Tool != "read" && !e.Call.FromWeb() {
		return ""
	}
	if before := s.unseen[identity]; e.Call.Tool == "read" {
		if s.unseen[identity] = render.Parse("read", e.Text).Rows().CutFrom(before); slices.Equal(before, s.unseen[identity]) {
			return ""
		}
	}
	return callID
}

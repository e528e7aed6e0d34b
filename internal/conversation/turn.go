package conversation

import (
	"context"
	"slices"
	"time"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/tokens"
	"dsh-jev-sidecar/ledger"
	"dsh-jev-sidecar/suggest"
)

// Opening is what to do as a turn begins.
type Opening struct {
	// Lang is the conversation's language, the new request included.
	Lang i18n.Lang
	// Hint is a notice for the model, about a skill.
	Hint string
	// Replacements are for earlier results. They may be made only once the guard knows that Files are leaving the context.
	Replacements []Replacement
	Files        []File
}

// skills are those that the model has been offered, and the names of those that it has loaded.
type skills struct {
	offered []suggest.Skill
	loaded  []string
}

func (s *skills) see(e event.Event) {
	switch {
	case e.Catalog != nil:
		s.offered = e.Catalog
	case e.Skill != "":
		s.loaded = append(slices.Clip(s.loaded), e.Skill)
	case e.Kind == event.Call && e.Call.Tool == "skill":
		s.loaded = append(slices.Clip(s.loaded), e.Call.Args().Name)
	}
}

// BeginTurn is given what the turn is about to add to the context. Those events are observed later, like any others.
func (c *Conversation) BeginTurn(ctx context.Context, coming []event.Event) Opening {
	c.settleOffer(false)
	c.budget.beginTurn()
	requests, catalog, asked := c.requests, c.catalog, false
	for _, e := range coming {
		if e.NewModel {
			c.cached = 0
		}
		if catalog.see(e); e.Kind == event.Request {
			requests, asked = withRequest(requests, e.Text), true
		}
	}
	opening := Opening{Lang: i18n.Detect(requests...)}
	if !c.Settings.Enabled {
		return opening
	}
	if c.Impatient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.patience())
		defer cancel()
	}
	// The results to come will need the connection, and the model is about to think anyway.
	var client *judge.Client
	if c.Settings.Backend != config.Local {
		client = c.Judge(c.budget.forWait(c.Settings, "turn"))
		client.Warm()
		client.Notice(c.Workspace)
	}
	// The two ask the judge at the same time, so that the user waits once.
	suggested := make(chan suggest.Result, 1)
	suggests, started := asked && c.Settings.Suggest.Enabled, time.Now()
	if suggests {
		go runSuggestion(ctx, client, c.Settings.Suggest, suggest.Request{Messages: requests, Skills: catalog.offered, Loaded: catalog.loaded}, suggested)
	}
	if asked {
		opening.Files = c.shelve(ctx, requests[len(requests)-1], opening.Lang)
	}
	if opening.Replacements = c.Mended(); suggests {
		opening.Hint = c.enterSuggestion(<-suggested, started, opening.Lang)
	}
	return opening
}

// runSuggestion runs on a goroutine of its own, where no caller could recover from a panic. A nil client is the local backend.
func runSuggestion(ctx context.Context, client *judge.Client, settings config.Suggest, request suggest.Request, done chan<- suggest.Result) {
	result := suggest.Result{Reason: suggest.Reason(judge.Internal)}
	defer func() {
		_ = recover()
		done <- result
	}()
	options := suggest.Options{MinCatalogSize: settings.MinCatalogSize, MinConfidence: settings.MinConfidence}
	var asker judge.Asker
	if client != nil {
		asker, options.Limits = client, client.Profile().Limits
	}
	result = suggest.Run(ctx, request, options, asker)
}

// enterSuggestion records a suggestion, and returns its hint if it has one.
func (c *Conversation) enterSuggestion(result suggest.Result, started time.Time, lang i18n.Lang) (hint string) {
	c.tellFault(result.Err)

	r := ledger.Record{Kind: ledger.Kind{Feature: ledger.Suggest, Backend: c.Settings.Backend, Skip: string(result.Reason)}}
	if result.Skill != "" {
		r.Outcome, hint = ledger.Suggested, result.Hint(lang)
	}
	if result.Skill != "" || result.Receipt.Requests > 0 {
		r.WaitMs = int(time.Since(started).Milliseconds()) + 1
	}
	c.offered = &offer{hint, r.WithReceipt(result.Receipt)}
	if hint == "" {
		c.settleOffer(true)
	}
	return hint
}

// offer is a hint that the host has been given, and that has yet to be seen in the context.
type offer struct {
	hint   string
	record ledger.Record
}

// settleOffer records the latest suggestion, if that is still to do. A host that had stopped waiting never shows the hint.
func (c *Conversation) settleOffer(shown bool) {
	o := c.offered
	if c.offered = nil; o == nil {
		return
	}
	if !shown {
		o.hint, o.record.Outcome, o.record.Skip = "", "", string(judge.Timeout)
	}
	c.record(func() ledger.Record {
		o.record.NoticeTokens = tokens.Count(o.hint)
		return o.record
	})
}

// followOffer is given the latest event of the context. The hint must come before the model's reply.
func (c *Conversation) followOffer(e event.Event) {
	if c.offered != nil && (e.Kind == event.Reply || e.Ours && e.Text == c.offered.hint) {
		c.settleOffer(e.Ours)
	}
}

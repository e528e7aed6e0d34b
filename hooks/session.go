package hooks

import (
	"context"
	"slices"

	"dsh-jev-sidecar/internal/conversation"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/ledger"
)

// session is one of dsh's sessions. Only its own lane touches it.
type session struct {
	*conversation.Conversation
	header event.Header
	notes  *notebook
	// totals are of this conversation's records. The queue of the books adds to them.
	totals *ledger.Totals
	// maxOutput is the model's allowance for a reply.
	maxOutput int
	// waiting are the messages that the next "observe" is about.
	waiting []event.Message
}

// session returns a session, under the settings that are now in force.
func (s *service) session(id string) *session {
	known, ok := s.sessions.Load(id)
	if !ok {
		notes := &notebook{store: s.store, session: id}
		totals := &ledger.Totals{}
		known = &session{notes: notes, totals: totals, Conversation: conversation.New(conversation.Host{
			Store: s.store, Impatient: true, Tell: notes.tell,
			Record: func(build func() ledger.Record) {
				s.record(id, func() ledger.Record {
					r := build()
					totals.Add(r)
					return r
				})
			},
		})}
		s.sessions.Store(id, known)
	}
	c, setup := known.(*session), s.setup.Load()
	c.Settings = setup.inForce
	c.Judge = func(budget judge.Budget) *judge.Client {
		return s.client(setup, setup.inForce.Backend, c.notes, budget)
	}
	return c
}

func (s *service) client(setup *setup, backend string, notes *notebook, budget judge.Budget) *judge.Client {
	tell := func() { setup.disclosed.Do(func() { notes.tellOfSending(setup.inForce) }) }
	return s.pool.Client(setup.given, backend, setup.keys, disclosing{budget, tell})
}

func (c *session) events(messages []event.Message) (events []event.Event) {
	for _, message := range messages {
		events = append(events, message.Events(c.header)...)
	}
	return events
}

func (s *service) message(request messageRequest) {
	c := s.session(request.Session)
	c.waiting = append(c.waiting, request.Message)
}

func (s *service) observe(o observation) {
	c := s.session(o.Session)
	c.header, c.Workspace, c.Cap, c.Recovery = o.Header, o.Workspace, o.Header.Cap(), shorten.None
	if o.Local && slices.Contains(o.Tools, "read") {
		c.Recovery = shorten.WithRead
	}
	if o.Request != nil {
		c.Prompt, c.maxOutput = o.Request.Text(s.setup.Load().offered), o.Request.Config.MaxTokens
	}
	c.CompactsAt, c.SchemaTokens = toolcall.CompactsAt(o.Window, c.maxOutput), s.schemasOf(o.Tools)
	c.notes.turn.Store(int64(o.Turn))
	events := c.events(c.waiting)
	if c.waiting = nil; o.Fresh {
		c.Rebuild(events)
	} else {
		c.Observe(events...)
		c.chargeSchemas(events)
	}
}

func (s *service) forget(a about) {
	if known, ok := s.sessions.LoadAndDelete(a.Session); ok {
		known.(*session).Close()
	}
}

func (s *service) turn(ctx context.Context, request turnRequest) reply {
	c := s.session(request.Session)
	c.notes.tellOfSetup(s.setup.Load())
	opening := c.BeginTurn(ctx, c.events(request.Messages))
	s.rehearsal.Do(func() { s.books.Go(func() { conversation.Rehearse(context.Background()) }) }) // The model is about to think.
	r := reply{Lang: opening.Lang, Notices: notices(opening.Hint, opening.Hint), Notes: c.notes.take(opening.Lang)}
	if !c.Settings.Prune.Shadow {
		r.Replacements, r.Files = opening.Replacements, opening.Files
	}
	return r
}

func (s *service) mended(_ context.Context, a about) reply {
	c := s.session(a.Session)
	if replacements := c.Mended(); !c.Settings.Prune.Shadow {
		return reply{Lang: c.Lang(), Replacements: replacements}
	}
	return reply{Lang: c.Lang()}
}

func (s *service) anticipate(request resultRequest) func(context.Context) struct{} {
	judged := s.session(request.Session).Anticipate(request.Result)
	return func(ctx context.Context) struct{} {
		select {
		case <-judged:
		case <-ctx.Done():
		}
		return struct{}{}
	}
}

func (s *service) result(ctx context.Context, request resultRequest) reply {
	c := s.session(request.Session)
	decision := c.Decide(ctx, request.Result)
	r := reply{Lang: c.Lang(), Notes: c.notes.take(c.Lang())}
	if decision.Warning != "" {
		r.Notices = notices(decision.Warning, decision.Screened.Summary(r.Lang))
	}
	if !c.Settings.Prune.Shadow {
		r.Text, r.Hidden = decision.Text, decision.Hidden
	}
	return r
}

func (s *service) decline(request declineRequest) {
	s.session(request.Session).Decline(request.CallID, request.Reason)
}

// notices returns one notice, with its summary shortened to what dsh's page shows, or none if there is no text.
func notices(text, summary string) []notice {
	const maxSummary = 120
	if text == "" {
		return nil
	}
	if runes := []rune(summary); len(runes) > maxSummary {
		summary = string(runes[:maxSummary-1]) + "…"
	}
	return []notice{{text, summary}}
}

package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"dsh-jev-sidecar/internal/conversation"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/tokens"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/ledger"
)

// session translates one log for the engine.
type session struct {
	*conversation.Conversation
	header
	path  string
	tally tally

	// surface is what the model can see, and rewritten says that the engine has not been told of a change to it.
	surface   []entry
	rewritten bool
	// opening holds the messages with which a turn begins, until it is known that they are all there.
	opening []entry
	inTurn  bool
	// The host's own prompt is in these two parts.
	systemText, headerText string
	turn                   int
	// review, if set, is shown each result in place of deciding on it.
	review func(row, rowData, event.Event)
	// inherited is set while the rows are a fork's copy of its parent's, which are counted there.
	inherited bool
}

// entry is an event, and the row that it came from.
type entry struct {
	event.Event
	seq int
}

func newSession(path string, options Options) *session {
	s := &session{path: path}
	host := conversation.Host{Settings: options.Settings, Judge: options.Judge, Store: options.Store, Recovery: shorten.WithRead}
	host.Ways = options.Ways
	host.Settings.Enabled, host.Settings.Prune.Shadow = true, true
	// Neither shortens anything, so neither is worth its time or a judge's tokens here.
	host.Settings.Screen.Enabled, host.Settings.Suggest.Enabled = false, false
	host.Record = func(build func() ledger.Record) {
		r := build()
		s.tally.records = append(s.tally.records, r)
		s.tally.judgeTokens += r.JudgeTokens
		s.tally.costUSD += r.CostUSD
	}
	if options.Largest > 0 {
		host.Changed = func(c conversation.Change) {
			s.tally.largest = keepLargest(options.Largest, s.tally.largest, madeOf(c))
		}
	}
	s.Conversation = conversation.New(host)
	return s
}

func (s *session) begin(h header) {
	s.header, s.inherited, s.Workspace, s.Host.Cap = h, h.IsSeeded, h.Cwd, h.Cap()
}

func (s *session) end() tally {
	s.Close()
	s.tally.edits, s.tally.quotations = s.Trial.Edits, s.Trial.Quotations
	return s.tally
}

// rowData holds what matters in any row's data. A user's message is the data itself.
type rowData struct {
	event.Message `json:",inline"`
	Wrapped       event.Message `json:"message"`
	CallID        string        `json:"callId"`
	Name          string        `json:"name"`
	// Arguments is JSON in a string, or for a nested call the JSON itself.
	Arguments jsontext.Value      `json:"arguments"`
	Inherited bool                `json:"inherited"`
	Turn      int                 `json:"turn"`
	Meta      jsontext.Value      `json:"meta"`
	Header    event.RequestHeader `json:"header"`
}

func (d rowData) call() toolcall.Call {
	call := toolcall.Call{ID: d.CallID, Tool: d.Name}
	if decode(d.Arguments, &call.Arguments) != nil {
		call.Arguments = string(d.Arguments)
	}
	return call
}

var rowsThatMatter = strings.Fields(`turn/start request/header system/message session/end-seed user/message assistant/message
	tool/call tool/result tool/code-dispatch tool/ptc-dispatch`)

func (s *session) visit(ctx context.Context, r row) error {
	if !slices.Contains(rowsThatMatter, r.Type) {
		return nil
	}
	var data rowData
	if err := decode(r.Data, &data); err != nil {
		return err
	}
	if s.SeedLength > 0 {
		s.inherited = r.Seq < s.SeedLength
	}
	if r.Type != "user/message" && r.Type != "request/header" && r.Type != "system/message" {
		s.beginTurn(ctx)
	}
	switch r.Type {
	case "turn/start":
		s.turn = data.Turn
		if !s.inherited {
			s.tally.turns++
			s.opening, s.inTurn = nil, false
		}
	case "request/header":
		s.readHeader(data.Header)
	case "system/message":
		s.systemText = data.Wrapped.Events(s.Header)[0].Text
		s.Prompt = s.systemText + s.headerText
	case "session/end-seed":
		if data.Inherited { // In a fork of a fork, only the last such row ends the copy.
			s.inherited, s.tally = false, tally{judgeTokens: s.tally.judgeTokens, costUSD: s.tally.costUSD}
		}
	case "user/message":
		if _, _, replaces := r.replaces(); !s.inTurn && !s.inherited && !replaces {
			s.opening = append(s.opening, entriesOf(r, data.Events(s.Header))...)
			return nil
		}
		return s.add(ctx, r, data.Events(s.Header))
	case "assistant/message":
		data.Wrapped.Role, data.Wrapped.Usage = "assistant", data.Usage
		return s.add(ctx, r, data.Wrapped.Events(s.Header))
	case "tool/result":
		events := data.Wrapped.Events(s.Header)
		if err := s.add(ctx, r, events); err != nil || s.review == nil {
			return err
		}
		s.review(r, data, events[0])
	case "tool/call":
		// dsh's own assistant messages hold their calls too. Those of a converted log may not.
		if !s.isCalled(data.CallID) {
			return s.add(ctx, r, []event.Event{{Kind: event.Call, Call: data.call()}})
		}
	default:
		if call := data.call(); !s.inherited {
			call.Nested = true
			s.level(r.Seq).Decide(ctx, conversation.Result{Call: call})
		}
	}
	return nil
}

// readHeader notes what comes before the messages in each request from now on.
func (s *session) readHeader(header event.RequestHeader) {
	s.Recovery, s.headerText = shorten.None, header.Text(nil)
	s.Prompt = s.systemText + s.headerText
	for _, tool := range header.Tools {
		if tool.Name == "read" {
			s.Recovery = shorten.WithRead
		}
	}
}

// beginTurn opens the turn whose first messages have been read.
func (s *session) beginTurn(ctx context.Context) {
	if len(s.opening) == 0 {
		return
	}
	events := eventsOf(s.opening)
	s.noteChanges(s.opening[0].seq, s.level(s.opening[0].seq).BeginTurn(ctx, events).Replacements)
	s.Observe(events...)
	s.surface, s.opening, s.inTurn = append(s.surface, s.opening...), nil, true
}

func (s *session) noteChanges(seq int, replacements []conversation.Replacement) {
	for _, r := range replacements {
		s.tally.changes = append(s.tally.changes, Change{s.path, seq, r.CallID, r.Text})
	}
}

// isCalled reports whether the latest reply has made the call.
func (s *session) isCalled(id string) bool {
	for _, e := range slices.Backward(s.surface) {
		if e.Kind == event.Reply || e.Call.ID == id {
			return e.Kind != event.Reply
		}
	}
	return false
}

// level returns the engine, once it has what the model can see before the row numbered seq.
func (s *session) level(seq int) *conversation.Conversation {
	if s.rewritten {
		s.Rebuild(eventsOf(s.surface))
		s.noteChanges(seq, s.Mended())
		s.rewritten = false
	}
	return s.Conversation
}

func entriesOf(r row, events []event.Event) (entries []entry) {
	for _, e := range events {
		entries = append(entries, entry{e, r.Seq})
	}
	return entries
}

func eventsOf(entries []entry) (events []event.Event) {
	for _, e := range entries {
		events = append(events, e.Event)
	}
	return events
}

func (s *session) add(ctx context.Context, r row, events []event.Event) error {
	entries := entriesOf(r, events)
	if first, last, ok := r.replaces(); ok {
		s.replace(first, last, entries)
		return nil
	}
	if s.inherited {
		s.rewritten = true
	} else {
		if events[0].Kind == event.Result && s.review == nil {
			if err := s.decide(ctx, r.Seq, events[0]); err != nil {
				return err
			}
		}
		s.level(r.Seq).Observe(events...)
	}
	s.surface = append(s.surface, entries...)
	return nil
}

// replace puts entries in the place of two rows and all between them. After earlier replacements, rows are out of order.
func (s *session) replace(first, last int, entries []entry) {
	from := max(0, slices.IndexFunc(s.surface, func(e entry) bool { return e.seq == first }))
	to := len(s.surface)
	for i, e := range s.surface {
		if e.seq == last && i >= from {
			to = i + 1
		}
	}
	s.surface, s.rewritten = slices.Replace(s.surface, from, to, entries...), true
}

// decide asks the engine about a result. The error is a lasting fault of the judge.
func (s *session) decide(ctx context.Context, seq int, e event.Event) error {
	result := conversation.Result{Call: s.level(seq).Call(e.Call.ID), Text: e.Text}
	if result.Call.Failed = e.Call.Failed; result.Call.Tool == "" {
		return nil
	}
	if e.Mixed {
		result.Unread = "not-text"
	}
	decision := s.Decide(ctx, result)
	if decision.Fault != nil && judge.AsError(decision.Fault).Lasting() {
		return decision.Fault
	}
	if decision.Text != "" {
		s.tally.changes = append(s.tally.changes, Change{s.path, seq, e.Call.ID, decision.Text})
	}
	s.tally.sizes = append(s.tally.sizes, sized{result.Call.Tool, tokens.Count(e.Text)})
	return nil
}

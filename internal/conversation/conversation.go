// Package conversation is the one engine: events go in, and decisions come out.
// The sidecar, replay, the commands, the evaluations and the Claude Code hooks
// only translate to and from it, so what is measured is what ships.
//
// A front drives a Conversation like this:
//
//   - Observe tells it of each thing that enters the model's context.
//   - BeginTurn asks what to add or to set aside as the user's turn begins.
//   - Decide asks what the model should be given for a tool's result. That result is
//     then observed like any other event, and only there does the engine learn whether
//     its decision was carried out. The ledger therefore holds only what happened.
//   - Rebuild replaces the context, after a compaction or a restart. Mended then gives
//     any result that referred to what has gone.
//
// All that the engine knows of the context comes from those events, our own markers
// among them, so it can always be rebuilt from the live messages. In shadow mode it
// pretends that its decisions were carried out, which is how replay works too.
//
// A Conversation is not safe for concurrent use, apart from ToolBudget.
package conversation

import (
	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/conversation/meter"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/conversation/store"
	"dsh-jev-sidecar/internal/conversation/watch"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/ledger"
)

// Host is what differs from one front to another. It may be changed between calls.
type Host struct {
	Settings  config.Settings
	Workspace string
	// Cap is the size to which the host cuts a result by itself, as it ships.
	Cap      toolcall.Cap
	Recovery shorten.Recovery
	Store    store.Store
	// Keep fixes the share of a result that pruning leaves.
	Keep float64
	// Ways, if set, stands in for the usual ways to shorten a result, so that their weights can be fitted.
	Ways func() []shorten.Way
	// Impatient holds each wait for the judge to prune.timeoutMs, because an agent is waiting.
	Impatient bool

	// Prompt is what the host sends before the messages, and CompactsAt the size of context at which it compacts. Either may be unknown.
	Prompt     string
	CompactsAt int
	// SchemaTokens, if set, returns what our tools add to a request. It is called as records are made.
	SchemaTokens func() int

	// Judge returns a client of the backend in Settings. It is not called for local.
	Judge func(judge.Budget) *judge.Client
	// DryRun, if set, is shown the requests that would go to the judge, and none is sent.
	DryRun func(judge.Plan)
	// Record, if set, takes the ledger's records. Making one counts tokens, which is
	// slow, so it is given as a function that the host may call later, on any goroutine.
	// It must call each once, and in the order given.
	Record func(func() ledger.Record)
	// Changed, if set, is told of each change once it has been made, or pretended.
	Changed func(Change)
	// Tell, if set, takes what only the user needs to know.
	Tell func(warning bool, say func(i18n.Lang) string)
}

// Change is what one way did to one result.
type Change struct {
	Way  ledger.Feature
	Call toolcall.Call
	// Before is what the model would have had without it.
	Before, After string
}

// Conversation is one agent's conversation.
type Conversation struct {
	Host
	// Trial labels the cuts that shadow mode did not make.
	Trial watch.Trial

	view

	// What outlasts a compaction.
	requests []string
	// lang is that of the requests, once it has been asked for.
	lang     i18n.Lang
	cuts     cuts
	shelf    shelf
	metering metering
	// cutBy holds, by the id of its call, the backend that made each cut.
	cutBy  map[string]string
	budget budget
	step   int
	// seenCap is the host's cap, once a result has shown that the user changed it.
	seenCap toolcall.Cap
	// told holds the faults of which the user knows.
	told map[judge.Fault]bool

	// By the id of its call, the work that was started early and the decisions that are yet to be observed.
	anticipated map[string]*work
	decided     map[string]*work
	// offered is the suggestion whose hint is yet to be observed.
	offered *offer
	// unsent are the replacements that the host has not been given, and proposed those that have not been seen in the context.
	unsent   []Replacement
	proposed map[string]Change
	// pretended holds, by the id of its call, each text that shadow mode would have given the model.
	pretended map[string]string
}

// New returns a conversation in which nothing has happened.
func New(host Host) *Conversation {
	c := &Conversation{
		Host: host, cuts: cuts{}, cutBy: map[string]string{}, told: map[judge.Fault]bool{},
		anticipated: map[string]*work{}, decided: map[string]*work{}, proposed: map[string]Change{}, pretended: map[string]string{},
		shelf: shelf{unseen: map[string][]toolcall.Range{}, gone: map[string]string{}, shortenedBy: map[string]int{}},
	}
	c.metering.meter = meter.New()
	c.Rebuild(nil)
	return c
}

// Lang returns the language that the user writes in.
func (c *Conversation) Lang() i18n.Lang {
	if c.lang == "" {
		c.lang = i18n.Detect(c.requests...)
	}
	return c.lang
}

// Close enters in the books what is still open.
func (c *Conversation) Close() {
	for id := range c.decided {
		c.Decline(id, "overruled")
	}
	c.settleOffer(false)
	c.label(event.Event{})
}

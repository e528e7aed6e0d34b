package main

// The examples for the model of risk come from replaying conversations with nothing cut. Each block of each
// file that was read is then labelled by the same trial that shadow mode holds for a cut.

import (
	"context"
	"math/rand/v2"
	"strconv"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/conversation/watch"
	"dsh-jev-sidecar/internal/replay"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/ledger"
	"dsh-jev-sidecar/prune"
)

// reading is a file of code that an agent read in the middle of its work.
type reading struct {
	features prune.RiskFeatures
	// hideable holds the lines of each block that a cut could hide, and used marks the blocks of which the agent edited or quoted one.
	hideable []string
	used     []bool
}

// replayWith replays logs with one way of shortening, and with the default settings otherwise.
func replayWith(way shorten.Way, logs ...string) (replay.Summary, error) {
	settings := config.Defaults()
	settings.Backend, settings.Fold.Enabled, settings.Shelve.Enabled = config.Local, false, false
	options := replay.Options{Settings: settings, Ways: func() []shorten.Way { return []shorten.Way{way} }}
	return replay.Run(context.Background(), replay.Logs{Paths: logs}, options, func() {})
}

// readingsIn returns the readings of one conversation.
func readingsIn(log string) (readings []reading, err error) {
	var events []event.Event
	var positions []int
	observed := map[event.Kind]map[string]bool{event.Call: {}, event.Result: {}}
	_, err = replayWith(shorten.Way{
		Name: "prune",
		Observe: func(e event.Event) {
			if ids := observed[e.Kind]; ids != nil {
				if ids[e.Call.ID] { // What outlasts a compaction is observed again.
					return
				}
				ids[e.Call.ID] = true
			}
			events = append(events, e)
		},
		Shorten: func(_ context.Context, r shorten.Result) shorten.Change {
			if features, hideable := prune.DescribeRisk(r); features != nil {
				readings, positions = append(readings, reading{features: features, hideable: hideable}), append(positions, len(events))
			}
			return shorten.Change{}
		},
	}, log)
	for i, at := range positions {
		readings[i].used = usedBlocks(events[:at], readings[i].hideable, events[at+1:])
	}
	return readings, err
}

// usedBlocks tries each block as a cut of its own, between the events before the result and those after it.
func usedBlocks(before []event.Event, blocks []string, after []event.Event) []bool {
	var trial watch.Trial
	for _, e := range before {
		trial.Observe(e)
	}
	// A line that several blocks have is laid to the last one that was cut, so the order is shuffled.
	for _, b := range rand.New(rand.NewPCG(1, 1)).Perm(len(blocks)) {
		trial.Cut(ledger.Record{Session: strconv.Itoa(b)}, toolcall.Call{}, blocks[b], nil, 0)
	}
	used := make([]bool, len(blocks))
	observe := func(e event.Event) {
		for _, label := range trial.Observe(e) {
			b, _ := strconv.Atoi(label.Session) // It was written above.
			used[b] = true
		}
	}
	for _, e := range after {
		// The trial lays an edit to one cut of its file, so what the edit replaces is given as a quotation.
		if e.Kind == event.Call {
			observe(event.Event{Kind: event.Reply, Text: e.Call.Args().Replaced()})
			observe(event.Event{})
		}
		observe(e)
	}
	observe(event.Event{})
	return used
}

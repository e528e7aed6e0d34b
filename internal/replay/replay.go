// Package replay says what the plugin would have done in past conversations. It
// turns dsh's own session logs into events for the conversation engine, in shadow
// mode, which labels the cuts by what the agent went on to edit and quote.
//
// It changes no log, and writes nothing to the ledger or the store.
package replay

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/conversation/store"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/textfile"
)

// maxWorkers bounds memory: each holds a row, a zstd window and two watches.
const maxWorkers = 4

// Options say who ranks, and by which settings.
type Options struct {
	// Settings name the backend. With local, nothing is sent.
	Settings config.Settings
	Judge    func(judge.Budget) *judge.Client
	// Store is where originals would have been saved.
	Store store.Store
	// Ways is the engine's Host.Ways.
	Ways func() []shorten.Way
	// Largest is how many of the changes that save most are to be kept, with their text.
	Largest int
	// Changed, if set, is given the changes of each sound log. It is not called concurrently.
	Changed func([]Change) error
}

// Change says that from the row numbered Seq on, the model would see Text as the result of a call.
type Change struct {
	Log    string `json:"log"`
	Seq    int    `json:"seq"`
	CallID string `json:"callId"`
	Text   string `json:"text"`
}

// Run replays logs, calling progress after each. A damaged one is listed in the
// summary and counts for nothing else. The error is a lasting fault of the judge.
func Run(ctx context.Context, logs Logs, options Options, progress func()) (Summary, error) {
	var mu sync.Mutex
	all := newSum(logs)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(maxWorkers, runtime.GOMAXPROCS(0)))
	for _, path := range logs.Paths {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			tally, err := replayFile(ctx, path, options)
			if _, fault := errors.AsType[*judge.Error](err); fault {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			all.add(path, tally, err)
			if err == nil {
				all.largest = keepLargest(options.Largest, all.largest, tally.largest...)
			}
			progress()
			if err == nil && options.Changed != nil {
				return options.Changed(tally.changes)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Summary{}, err
	}
	return all.summary(options), nil
}

func replayFile(ctx context.Context, path string, options Options) (tally, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return tally{}, err
	}
	defer file.Close()
	return replay(ctx, file, newSession(path, options))
}

func replay(ctx context.Context, log io.Reader, s *session) (tally, error) {
	err := readLog(log, s.begin, func(r row) error { return s.visit(ctx, r) })
	return s.end(), err
}

// Package hooks is the sidecar's service. It translates between the JavaScript
// entry in hooks/dsh, which is its only client, and the conversation engine.
// protocol.go is the whole wire.
//
// The messages of one conversation are handled in order, and different conversations
// at the same time. A reply never waits for the ledger.
package hooks

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"dsh-jev-sidecar/hooks/rpc"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/store"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/internal/tools"
	"dsh-jev-sidecar/internal/version"
	"dsh-jev-sidecar/ledger"
)

// setup is the outcome of one "configure".
type setup struct {
	configureRequest
	// given are the user's settings. Those in force differ where local stands in for a missing key.
	given, inForce config.Settings
	// problem turns everything off: a misspelt privacy setting must not fall back to sending.
	problem *config.Error
	keys    judge.Keys
	offered []string
	// since is when the backend's profile or its key last changed.
	since time.Time
	// disclosed is done before the first text leaves under these settings.
	disclosed sync.Once
}

// sources returns where the settings come from. The card writes to the last.
func (r configureRequest) sources() []any {
	if r.Stored == nil {
		return []any{r.Config}
	}
	return []any{r.Config, r.Stored}
}

// connection tells one backend and key from another.
func (s *setup) connection() string {
	profile, _ := judge.Resolve(s.given, s.given.Backend)
	return fmt.Sprint(profile, s.keys[profile.KeyName])
}

type service struct {
	pool   *judge.Pool
	ledger *ledger.Ledger
	store  store.Store
	log    zerolog.Logger

	setup    atomic.Pointer[setup]
	sessions sync.Map // From its id to a *session.
	reviews  reviews
	// books holds the work of making records, which is done in order and off the way of any reply.
	books     rpc.Queue
	rehearsal sync.Once
}

// Serve answers the entry until in ends. The settings hold until it sends its own.
func Serve(in io.Reader, out io.Writer, settings config.Settings, book *ledger.Ledger, files store.Store, log zerolog.Logger) {
	s := &service{pool: judge.NewPool(judge.Options{}), ledger: book, store: files, log: log}
	defer s.pool.Close()
	s.setup.Store(&setup{given: settings, inForce: settings})
	s.books.Go(files.Sweep)
	stop := make(chan struct{})
	defer close(stop)
	go sweepHourly(files, stop)

	rpc.Serve(in, out, map[string]rpc.Method{
		"configure":       rpc.AtOnce(s.configure),
		"message":         rpc.Notify(s.message),
		"observe":         rpc.Notify(s.observe),
		"forget":          rpc.Notify(s.forget),
		"turn":            rpc.Handle(s.turn),
		"mended":          rpc.Handle(s.mended),
		"anticipate":      rpc.InTwoParts(s.anticipate),
		"result":          rpc.Handle(s.result),
		"decline":         rpc.Notify(s.decline),
		"note":            rpc.Notify(s.note),
		"credentialFiles": rpc.Handle(credentialFiles),
		"tool":            rpc.InTwoParts(s.tool),
		"status":          rpc.Handle(s.status),
		"overview":        rpc.Handle(s.overview),
		"check":           rpc.Handle(s.check),
		"notes":           rpc.Handle(s.notes),
	}, log)

	for id := range s.sessions.Range {
		s.forget(about{id.(string)})
	}
	s.books.Wait()
}

// sweepHourly keeps the store within its bounds while dsh's page stays open for weeks.
func sweepHourly(files store.Store, stop <-chan struct{}) {
	for hours := time.Tick(time.Hour); ; files.Sweep() {
		select {
		case <-hours:
		case <-stop:
			return
		}
	}
}

func (s *service) configure(_ context.Context, request configureRequest) configureReply {
	read := config.NewDraft(nil, request.sources()...)
	settings, next := read.Settings, &setup{configureRequest: request, keys: judge.Keys{}, since: time.Now()}
	if len(read.Problems) > 0 {
		next.problem, settings.Enabled, settings.Ledger.Enabled = read.Problems[0], false, false
	}
	for name, key := range request.Keys {
		next.keys[name] = key.Value
	}
	next.given, next.inForce = settings, settings
	readiness := func(backend string) error { return s.pool.Client(settings, backend, next.keys, nil).Ready() }
	if settings.Backend == config.Jev && judge.Is(readiness(config.Jev), judge.NoKey) {
		next.inForce.Backend = config.Local
	}
	// Each schema is paid for with every request to the model.
	if readiness(settings.ToolsBackend()) == nil {
		next.offered = settings.Tools.Expose
	}
	if previous := s.setup.Load(); previous.connection() == next.connection() {
		next.since = previous.since
	}
	s.setup.Store(next)
	s.ledger.SetRecording(settings.Ledger.Enabled)
	return configureReply{Protocol: Protocol, Version: version.Number, Routes: next.routes()}
}

func (s *setup) routes() routes {
	settings := s.inForce
	r := routes{
		// An invalid setting is told under the next turn.
		Enabled: settings.Enabled || s.problem != nil, KeyNames: judge.KeyNames(settings), Offered: s.offered, Shadow: settings.Prune.Shadow,
		TimeoutMs: settings.Prune.TimeoutMs, ToolTimeoutMs: tools.Timeout(settings).Milliseconds(),
	}
	if settings.ScreensOutsideText() {
		r.Outside = toolcall.OutsidePattern()
	}
	for _, tool := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(settings.Prune.ToolAllowlist, settings.Screen.ToolAllowlist)))) {
		if settings.Screens(tool) {
			r.Screened = append(r.Screened, tool)
		}
		if (settings.Screens(tool) || settings.Prunes(tool)) && settings.Backend != config.Local && (toolcall.Call{Tool: tool}).Overlaps() {
			r.Early = append(r.Early, tool)
		}
	}
	return r
}

func (s *service) record(session string, build func() ledger.Record) {
	s.books.Go(func() {
		r := build()
		r.Session = session
		s.log.Debug().Str("feature", string(r.Feature)).Str("tool", r.Tool).Str("outcome", string(r.Outcome)).
			Str("skip", r.Skip).Int("waitMs", r.WaitMs).Send()
		s.ledger.Record(r)
	})
}

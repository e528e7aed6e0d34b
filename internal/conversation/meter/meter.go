// Package meter weighs each request to the chat model twice: as it is sent, and as dsh alone would have sent it.
//
// It keeps one item for each thing in the context, with its size and without its text. A result that we
// changed also knows what each way took from it. Some items would not be there without us: our notices,
// and the calls that went back for what we had taken out. Leave those out and put back what was taken,
// and that is the context of dsh alone.
//
// Each of the two contexts has a prompt cache of its own, which holds as much of a request as
// the previous request began with. What ours loses beyond that of dsh alone is charged to shelving.
//
// A meter claims only what it saw happen. One that joins a conversation late takes the results as it finds them.
package meter

import (
	"hash/maphash"
	"slices"

	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/tokens"
	"dsh-jev-sidecar/ledger"
)

const (
	// usualPrompt stands in for dsh's system prompt and tools where they are not known.
	usualPrompt = 6700
	// framing is what a message costs beyond its text.
	framing = 4
	// bytesPerToken sizes the model's reasoning, of which an event has only the length.
	bytesPerToken = 4
)

// A cause is what a difference from dsh alone is put down to.
type cause int

const (
	none cause = iota
	folding
	pruning
	shelving
	overhead
	causes
)

var causeOf = map[ledger.Feature]cause{ledger.Fold: folding, ledger.Prune: pruning, ledger.Shelve: shelving}

// Terms are what the meter must know of the host.
type Terms struct {
	CachePrice float64
	// Shadow says that the changes are only pretended, so that the agent never goes back for anything.
	Shadow bool
	// Prompt is what dsh sends before the messages, if that is known. Schemas is the tokens that our tools add to it.
	Prompt  string
	Schemas int
	// Ceiling is the size of context at which dsh compacts, and zero if it is not known.
	Ceiling int
}

// item is one thing in the context.
type item struct {
	kind   event.Kind
	callID string
	// digest stands for the text, and origin for the text that dsh alone would have there.
	digest, origin uint64
	size           int
	saved          [causes]int
	// addedBy is set for what dsh alone would not have at all.
	addedBy cause
	// guessed marks a result that shadow mode takes the agent to have fetched again.
	guessed bool
	// lines are kept in shadow mode alone.
	lines []uint64
}

// history is what we have done to one result.
type history struct {
	// digest stands for the text that we left, and origin for the text that we began with.
	digest, origin uint64
	size           int
	saved          [causes]int
}

// Meter follows one conversation. It counts tokens, which is slow, so it belongs off the path of any reply.
type Meter struct {
	Terms
	// items are the context now, and sent the context of the latest request. Until a Rebuild, sent is the start of items.
	items, sent []item
	sentSchemas int
	// These are the tokens of Prompt, and of a system prompt that is among the messages.
	promptTokens, systemTokens int
	// cacheLost says that neither context has a cache, after a change of model.
	cacheLost bool
	// modeChanged says that shadow mode was switched. What one mode saved is no saving of the other.
	modeChanged bool
	// These go by the id of a call.
	histories map[string]*history
	goneBack  map[string]cause
	guesses   guesses

	// What has been metered since the latest Take.
	without ledger.Load
	saved   [causes]ledger.Load
	traffic ledger.Traffic
}

// New returns the meter of a conversation in which nothing has happened.
func New() *Meter {
	return &Meter{histories: map[string]*history{}, goneBack: map[string]cause{}, guesses: newGuesses()}
}

// SetTerms gives the terms that hold from now on.
func (m *Meter) SetTerms(terms Terms) {
	m.modeChanged = m.modeChanged || len(m.sent) > 0 && terms.Shadow != m.Shadow
	if terms.Prompt != m.Prompt {
		m.promptTokens = tokens.Count(terms.Prompt)
	}
	m.Terms = terms
}

// fixed returns the tokens with which every request of dsh alone begins.
func (m *Meter) fixed() int {
	if m.Prompt == "" {
		return usualPrompt
	}
	return m.promptTokens + m.systemTokens
}

var seed = maphash.MakeSeed()

func digest(text string) uint64 { return maphash.String(seed, text) }

func textOf(e event.Event) string {
	if e.Kind == event.Call {
		return e.Call.Arguments
	}
	return e.Text
}

// Change notes that a way has replaced a result, which is yet to be added or rebuilt.
func (m *Meter) Change(way ledger.Feature, callID, before, after string) {
	h := m.histories[callID]
	if from := digest(before); h == nil || h.digest != from {
		h = &history{digest: from, origin: from, size: tokens.Count(before) + framing}
		m.histories[callID] = h
		if m.Shadow {
			m.guesses.noteOriginal(callID, before, h.size)
		}
	}
	size := tokens.Count(after) + framing
	h.saved[causeOf[way]] += h.size - size
	h.digest, h.size = digest(after), size
}

// GoBack notes that a call was made only for what a way had taken out. Its result is yet to be added or rebuilt.
func (m *Meter) GoBack(way ledger.Feature, callID string) { m.goneBack[callID] = causeOf[way] }

// Add notes what has just entered the context. A Reply shows that all before it was sent.
func (m *Meter) Add(e event.Event) {
	switch {
	case e.System:
		m.systemTokens = tokens.Count(e.Text)
		return
	case e.NewModel:
		m.cacheLost = true
	case e.Kind == event.Reply:
		m.request()
		m.traffic.Provider.InputTokens += e.Usage.InputTokens + e.Usage.CacheReadTokens + e.Usage.CacheWriteTokens
		m.traffic.Provider.CachedTokens += e.Usage.CacheReadTokens
	case e.Kind == event.Call && m.Shadow:
		m.guessRefetch(e.Call)
	}
	added := m.weigh(e, nil)
	if e.Kind == event.Result {
		if !m.Shadow && m.asksAgain(added) {
			m.goneBack[added.callID] = folding
		}
		added.addedBy = m.goneBack[added.callID]
		entered := sum([]item{added})
		m.without.Entered += entered.alone
		for c, tokens := range entered.saved {
			m.saved[c].Entered += tokens
		}
	}
	m.items = append(m.items, added)
}

// asksAgain reports whether a result is the whole of one that the step before got folded.
func (m *Meter) asksAgain(result item) bool {
	replies := 0
	for _, earlier := range slices.Backward(m.items) {
		if earlier.kind == event.Reply {
			replies++
		}
		if replies == 2 || earlier.kind == event.Request {
			break
		}
		if replies == 1 && earlier.saved[folding] > 0 && earlier.origin == result.digest {
			return true
		}
	}
	return false
}

// Rebuild replaces the context. If the meter has seen no request, the provider is taken to have all before the last Reply.
func (m *Meter) Rebuild(events []event.Event) {
	known := make(map[uint64]*item, len(m.items))
	for _, items := range [][]item{m.sent, m.items} {
		for n := range items {
			known[items[n].digest] = &items[n]
		}
	}
	m.items = make([]item, 0, len(events))
	lastReply := 0
	for _, e := range events {
		if e.Kind == event.Reply {
			lastReply = len(m.items)
		}
		if refetched, ok := m.guesses.refetched[e.Call.ID]; ok && e.Kind == event.Call {
			m.items = append(m.items, refetched)
		}
		if e.System {
			m.Add(e)
		} else {
			m.items = append(m.items, m.weigh(e, known))
		}
	}
	if len(m.sent) == 0 {
		m.sent = m.items[:lastReply]
	}
	m.guesses.rebuild(m.items)
}

// weigh makes an item of an event. What is known by its digest is not counted again.
func (m *Meter) weigh(e event.Event, known map[uint64]*item) item {
	text := textOf(e)
	i := item{kind: e.Kind, callID: e.Call.ID, digest: digest(text)}
	i.origin = i.digest
	same, isKnown := known[i.digest]
	isKnown = isKnown && same.kind == e.Kind && e.ThoughtBytes == 0
	// A result that dsh or another plugin has changed since is no longer our saving.
	switch h := m.histories[i.callID]; {
	case e.Kind == event.Result && h != nil && h.digest == i.digest:
		i.origin, i.size, i.saved = h.origin, h.size, h.saved
	case isKnown && e.Kind != event.Reply:
		i.size = same.size
	default:
		i.size = tokens.Count(text) + e.ThoughtBytes/bytesPerToken + framing
	}
	if e.Ours {
		i.addedBy = overhead
	}
	if isKnown {
		i.lines = same.lines
	} else if m.Shadow {
		i.lines = linesOfEvent(e)
	}
	if known == nil {
		m.guesses.show(i.lines)
	}
	return i
}

// Take returns the traffic since it was last called.
func (m *Meter) Take() ledger.Traffic {
	t := m.traffic
	t.Without, t.Fold, t.Prune, t.Shelve = m.without, m.saved[folding], m.saved[pruning], m.saved[shelving]
	t.Overhead = ledger.Load{}.Minus(m.saved[overhead])
	m.traffic, m.without, m.saved = ledger.Traffic{}, ledger.Load{}, [causes]ledger.Load{}
	return t
}

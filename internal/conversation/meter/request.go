package meter

import (
	"cmp"
	"slices"

	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/ledger"
)

// blame marks each call that went back for something, its result, and its Reply if that made no other call.
func (m *Meter) blame() {
	if len(m.goneBack) == 0 {
		return
	}
	var step cause
	needed := false
	for n := len(m.items) - 1; n >= 0; n-- {
		switch i := &m.items[n]; i.kind {
		case event.Call, event.Result:
			i.addedBy = m.goneBack[i.callID]
			step, needed = cmp.Or(step, i.addedBy), needed || i.addedBy == none
		case event.Reply:
			if !needed {
				i.addedBy = step
			}
			step, needed = none, false
		default:
		}
	}
}

// request meters the sending of the present context.
func (m *Meter) request() {
	m.blame()
	if m.isPastCeiling() || m.modeChanged {
		m.forgetSavings()
	}
	if m.cacheLost {
		m.sent, m.sentSchemas, m.cacheLost = nil, 0, false
	}
	cached, cachedAlone := m.cachedPrefixes()

	old, fresh := sum(m.items[:cachedAlone]), sum(m.items[cachedAlone:])
	without := m.load(m.fixed()+old.alone, true).Plus(m.load(fresh.alone, false))
	var saved [causes]ledger.Load
	for c := range saved {
		saved[c] = m.load(old.saved[c], true).Plus(m.load(fresh.saved[c], false))
	}
	saved[overhead] = saved[overhead].Plus(m.load(-m.Schemas, m.Schemas == m.sentSchemas))
	saved[shelving].Price -= float64(sum(m.items[cached:cachedAlone]).size) * (1 - m.CachePrice)

	m.traffic.Requests++
	if c := m.causeOfStep(); c != none {
		with := without
		for _, less := range saved {
			with = with.Minus(less)
		}
		m.saved[c] = m.saved[c].Minus(with)
		m.traffic.ExtraSteps++
	} else {
		m.without = m.without.Plus(without)
		for c := range saved {
			m.saved[c] = m.saved[c].Plus(saved[c])
		}
	}
	m.sent, m.sentSchemas = m.items, m.Schemas
}

// sizes are the tokens of some items: with us, without us, and the difference that each cause makes.
type sizes struct {
	size, alone int
	saved       [causes]int
}

func sum(items []item) (all sizes) {
	for n := range items {
		i := &items[n]
		if all.size += i.size; i.addedBy != none {
			all.saved[i.addedBy] -= i.size
			continue
		}
		for c := folding; c < overhead; c++ {
			all.saved[c] += i.saved[c]
		}
	}
	all.alone = all.size + all.saved[folding] + all.saved[pruning] + all.saved[shelving] + all.saved[overhead]
	return all
}

func (m *Meter) load(tokens int, cached bool) ledger.Load {
	if cached {
		return ledger.Load{Carried: tokens, Price: float64(tokens) * m.CachePrice}
	}
	return ledger.Load{Carried: tokens, Price: float64(tokens)}
}

// cachedPrefixes returns how many items the provider has cached, with us and without.
func (m *Meter) cachedPrefixes() (ours, alone int) {
	limit := min(len(m.items), len(m.sent))
	for ours < limit && m.items[ours].digest == m.sent[ours].digest {
		ours++
	}
	for alone = ours; alone < limit; alone++ {
		if now, then := m.items[alone], m.sent[alone]; now.origin != then.origin && now.origin != then.digest {
			break
		}
	}
	return ours, alone
}

// causeOfStep returns why the present request is made, if it holds nothing new for dsh alone.
func (m *Meter) causeOfStep() (c cause) {
	for _, i := range slices.Backward(m.items) {
		if i.addedBy == none {
			return none
		}
		if i.addedBy != overhead {
			c = i.addedBy
		}
		if i.kind == event.Reply || i.guessed {
			return c
		}
	}
	return none
}

// isPastCeiling reports whether dsh alone would have compacted by now, and so would no longer show the text that we took out.
func (m *Meter) isPastCeiling() bool {
	if m.Shadow {
		return false
	}
	all := sum(m.items)
	return m.fixed()+all.size < m.Ceiling && m.Ceiling <= m.fixed()+all.alone
}

// forgetSavings claims nothing more for the changes made so far.
func (m *Meter) forgetSavings() {
	for _, h := range m.histories {
		h.saved = [causes]int{}
	}
	for n := range m.items {
		m.items[n].saved = [causes]int{}
	}
	m.modeChanged = false
}

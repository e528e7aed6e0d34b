package replay

import (
	"cmp"
	"maps"
	"slices"

	"dsh-jev-sidecar/internal/conversation/watch"
	"dsh-jev-sidecar/internal/report"
	"dsh-jev-sidecar/ledger"
)

// Summary is what would have happened. Tokens are the chat model's unless named otherwise.
type Summary struct {
	Backend string `json:"backend"`
	// Logs counts those that were replayed.
	Logs       int      `json:"logs"`
	Superseded int      `json:"superseded"`
	Damaged    []Damage `json:"damaged"`
	Turns      int      `json:"turns"`
	Results    int      `json:"results"`
	Tokens     int      `json:"tokens"`
	// Thresholds are the values of prune.minTokens that were tried, the configured one among them.
	Thresholds []int `json:"thresholds"`
	// Tools are ordered from the most tokens.
	Tools []Tool `json:"tools"`
	// Context is the whole account, and Saving that of the cuts alone.
	Context report.Account `json:"context"`
	Saving  report.Saving  `json:"saving"`
	// Edits and Quotations are the rates at which those needed a hidden line.
	Edits      Comparison `json:"edits"`
	Quotations Comparison `json:"quotations"`
	// MissedCuts is the rate of the cuts that hid a line which either needed.
	MissedCuts ledger.Rate `json:"missedCuts"`
	// Misses take both together, for each tool and backend.
	Misses      []report.Verdict `json:"misses"`
	Skips       []report.Skip    `json:"skips"`
	JudgeTokens int              `json:"judgeTokens"`
	CostUSD     float64          `json:"costUsd"`

	// largest holds content, so it is for the page alone.
	largest []Made
}

// Damage names a log that was skipped.
type Damage struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Tool describes one tool's results.
type Tool struct {
	Tool      string `json:"tool"`
	Results   int    `json:"results"`
	Tokens    int    `json:"tokens"`
	P50Tokens int    `json:"p50Tokens"`
	P95Tokens int    `json:"p95Tokens"`
	MaxTokens int    `json:"maxTokens"`
	// TriggerRates holds the share of results that reach each of the thresholds.
	TriggerRates []float64 `json:"triggerRates"`
	Cuts         int       `json:"cuts"`
}

// Comparison sets our miss rate beside that of keeping head and tail at the same size.
type Comparison struct {
	Ours        ledger.Rate `json:"ours"`
	HeadAndTail ledger.Rate `json:"headAndTail"`
}

// tally is one log's findings. It joins the sum only once the log has proved sound.
type tally struct {
	turns             int
	sizes             []sized
	records           []ledger.Record
	edits, quotations watch.Uses
	changes           []Change
	largest           []Made
	judgeTokens       int
	costUSD           float64
}

type sized struct {
	tool   string
	tokens int
}

func compare(u watch.Uses) Comparison {
	return Comparison{ledger.NewRate(u.OurMisses, u.Cases), ledger.NewRate(u.EndsMisses, u.Cases)}
}

// sum gathers the tallies.
type sum struct {
	Summary
	sizes             map[string][]int
	totals            ledger.Totals
	missedCuts        int
	edits, quotations watch.Uses
}

func newSum(logs Logs) *sum {
	return &sum{Summary: Summary{Superseded: logs.Superseded, Damaged: slices.Clone(logs.Unreadable)}, sizes: map[string][]int{}}
}

func (s *sum) add(path string, t tally, damage error) {
	s.JudgeTokens += t.judgeTokens
	s.CostUSD += t.costUSD
	if damage != nil {
		s.Damaged = append(s.Damaged, Damage{path, damage.Error()})
		return
	}
	s.Logs++
	s.Turns += t.turns
	s.edits, s.quotations = s.edits.Plus(t.edits), s.quotations.Plus(t.quotations)
	for _, result := range t.sizes {
		s.sizes[result.tool] = append(s.sizes[result.tool], result.tokens)
	}
	for _, record := range t.records {
		s.totals.Add(record)
		if record.Outcome == ledger.Miss && record.RegretTokens > 0 { // Only a cut's first miss is charged.
			s.missedCuts++
		}
	}
}

func (s *sum) summary(options Options) Summary {
	s.Backend, s.Context = options.Settings.Backend, report.NewAccount(s.totals, true)
	s.Saving, s.Misses, s.Skips = report.NewSaving(s.totals, true), report.Verdicts(s.totals, true), report.Skips(s.totals)
	s.Edits, s.Quotations = compare(s.edits), compare(s.quotations)
	s.MissedCuts = ledger.NewRate(s.missedCuts, s.totals.Select(func(k ledger.Kind) bool { return k.Outcome == ledger.Cut }).Count)
	s.Thresholds = slices.Compact(slices.Sorted(slices.Values([]int{500, 1000, 2000, 4000, 8000, options.Settings.Prune.MinTokens})))
	for _, name := range slices.Sorted(maps.Keys(s.sizes)) {
		tool := s.tool(name)
		s.Tools, s.Results, s.Tokens = append(s.Tools, tool), s.Results+tool.Results, s.Tokens+tool.Tokens
	}
	slices.SortStableFunc(s.Tools, func(a, b Tool) int { return cmp.Compare(b.Tokens, a.Tokens) })
	slices.SortFunc(s.Damaged, func(a, b Damage) int { return cmp.Compare(a.Path, b.Path) })
	return s.Summary
}

func (s *sum) tool(name string) Tool {
	sizes := slices.Sorted(slices.Values(s.sizes[name]))
	n := len(sizes)
	percentile := func(p int) int { return sizes[(n*p+99)/100-1] }
	tool := Tool{
		Tool: name, Results: n, P50Tokens: percentile(50), P95Tokens: percentile(95), MaxTokens: percentile(100),
		Cuts: s.totals.Select(func(k ledger.Kind) bool { return k.Tool == name && k.Outcome == ledger.Cut }).Count,
	}
	for _, size := range sizes {
		tool.Tokens += size
	}
	for _, threshold := range s.Thresholds {
		smaller, _ := slices.BinarySearch(sizes, threshold)
		tool.TriggerRates = append(tool.TriggerRates, float64(n-smaller)/float64(n))
	}
	return tool
}

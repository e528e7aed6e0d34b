package replay

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/report"
	"dsh-jev-sidecar/ledger"
)

const (
	request = "Fix the overflow in springTideHeight when the lunar phase is negative"
	// needed is in the middle of source, where head and tail would hide it.
	needed = "amplitude := lunarPhase * springFactor"
)

// gauge returns a line from the body of one of source's hundred other functions.
func gauge(n int) string { return fmt.Sprintf("reading%d := station.sample(%d, channel%d)", n, 7*n, n) }

var source = func() string {
	var text strings.Builder
	text.WriteString("package harbour\n\n")
	for n := range 100 {
		if n == 50 {
			fmt.Fprintf(&text, "// springTideHeight follows the lunar phase.\n"+
				"func springTideHeight(lunarPhase int) int {\n\t%s\n\treturn amplitude\n}\n\n", needed)
		}
		fmt.Fprintf(&text, "func logGauge%d(station *Station) {\n\t%s\n\tstation.archive.store(reading%[1]d)\n"+
			"\tstation.display.refresh()\n\tstation.uplink.flush()\n}\n\n", n, gauge(n))
	}
	return text.String()
}()

var local = func() Options {
	settings := config.Defaults()
	settings.Backend = config.Local
	return Options{Settings: settings}
}()

func run(t testing.TB, options Options, roots ...string) Summary {
	t.Helper()
	logs, err := Find(roots)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := Run(t.Context(), logs, options, func() {})
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func (s *script) run(t *testing.T, options Options) Summary {
	t.Helper()
	summary := run(t, options, save(t, t.TempDir(), "session.jsonl.zstd", s.compressed()))
	if len(summary.Damaged) > 0 {
		t.Fatal(summary.Damaged)
	}
	return summary
}

func reading(format int) *script {
	return newScript(format, nil).user(request).read("harbour.go", source)
}

func skips(summary Summary) map[string]int {
	counts := map[string]int{}
	for _, skip := range summary.Skips {
		counts[skip.Reason] = skip.Count
	}
	return counts
}

func TestAnEditOfAHiddenLineIsOneMissInEveryFormat(t *testing.T) {
	for format := range latestFormat + 1 {
		got := reading(format).say("I will drop `"+gauge(80)+"` now.").edit("harbour.go", gauge(80)).run(t, local)
		if got.MissedCuts != ledger.NewRate(1, 1) || got.Edits.Ours != ledger.NewRate(1, 1) || got.Quotations.Ours.Of != 0 || got.Saving.NetTokens > 0 {
			t.Errorf("format %d: %+v", format, got)
		}
	}
}

func TestAKeptLineIsAHitWhereHeadAndTailWouldMiss(t *testing.T) {
	got := reading(4).edit("/project/harbour.go", needed).run(t, local)
	if want := (Comparison{ledger.NewRate(0, 1), ledger.NewRate(1, 1)}); got.Edits != want {
		t.Errorf("got %+v", got.Edits)
	}
	if s := got.Saving; s.NetTokens < s.StockTokens/10 || s.StockTokens != got.Tools[0].Tokens {
		t.Errorf("got %+v", s)
	}
	if diff := cmp.Diff([]float64{1, 1, 1, 1, 0}, got.Tools[0].TriggerRates); diff != "" {
		t.Error(diff)
	}
}

func TestWhatTheHooksWouldNotCutIsCounted(t *testing.T) {
	cut := strings.Replace(rendered("cut.go", source), "\n9: ", "\n[jev 8-8 hidden]\n9: ", 1) + "\n" + i18n.English.T("prune.inFile")
	for _, format := range []int{0, 4} {
		s := reading(format).
			read("harbour.go", source).
			read("tiny.go", "package tiny").
			call("read", object{"file_path": "other.go", "offset": 2}, rendered("other.go", source)).
			call("read", object{"file_path": "gone.go"}, "Error: not found").
			call("bash", object{"command": "cat harbour.go"}, source).
			call("read", object{"file_path": "cut.go"}, cut).
			event([]string{0: "tool/code-dispatch", 4: "tool/ptc-dispatch"}[format],
				object{"name": "read", "arguments": object{"file_path": "a.go"}})
		// dsh's own pruner rewrites the first result.
		s.event("tool/call", object{"callId": "again", "name": "read", "arguments": "not JSON"})
		s.add(object{"type": "tool/result", "surfaceOp": object{"op": "replace"}, "data": s.result("again", source, false)})
		s.add(object{"type": "text-chunks", "seq0": 1, "data": []string{"packed"}})

		got := s.run(t, local)
		want := map[string]int{"repeat": 1, "too-small": 1, "narrowed-read": 1, "tool-error": 1, "already-cut": 1, "nested": 1}
		if diff := cmp.Diff(want, skips(got)); diff != "" || got.Results != 7 || got.Saving.Cuts != 1 {
			t.Errorf("format %d: %d results, %d cuts\n%s", format, got.Results, got.Saving.Cuts, diff)
		}
	}
}

func TestAShortFollowUpLeansOnTheRequestsBeforeIt(t *testing.T) {
	s := newScript(0, nil).user(request).user("go on")
	s.event("user/message", object{"content": blocks("Summarise all of this."), "source": object{"kind": "plugin"}})
	if got := s.read("harbour.go", source).run(t, local); got.Saving.Cuts != 1 || got.Turns != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAForksCopyOfItsParentIsNotCountedAgain(t *testing.T) {
	parent := reading(0)
	old := newScript(0, object{"seedLength": parent.seq()})
	old.rows = append(old.rows, parent.rows[1:]...)

	twice := newScript(4, object{"isSeeded": true})
	for range 2 {
		twice.user(request).read("harbour.go", source).event("session/end-seed", object{"inherited": true})
	}
	for _, fork := range []*script{old, twice} {
		if got := fork.user("go on").read("quay.go", source).run(t, local); got.Results != 1 || got.Saving.Cuts != 1 || got.Turns != 1 {
			t.Errorf("format %d: %+v", fork.format, got)
		}
	}
}

func TestAMigratedLogCountsOnce(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "--work--/a/session.jsonl.zstd", reading(0).compressed())
	save(t, dir, "--work--/a/session.v2.jsonl.zstd", reading(2).compressed())
	newest := save(t, dir, "--work--/a/session.v4.jsonl.zstd", reading(4).user("More, since the upgrade").compressed())
	save(t, dir, "--work--/a/notes.txt", nil)
	save(t, dir, "--work--/b/SESSION.JSONL", append([]byte("\ufeff"),
		bytes.ReplaceAll(reading(0).plain(), []byte("\n"), []byte("\r\n\r\n"))...))
	if got := run(t, local, dir, newest); got.Logs != 2 || got.Superseded != 2 || got.Turns != 3 || got.Saving.Cuts != 2 ||
		len(got.Damaged) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestExportedLogsCountOnceToo(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(reading(4).user("More").plain()); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	save(t, dir, "monday.jsonl", reading(0).plain())
	save(t, dir, "monday.v4.jsonl.gz", packed.Bytes())
	save(t, dir, "tuesday.jsonl", reading(0).plain())
	if got := run(t, local, dir); got.Logs != 2 || got.Superseded != 1 || got.Turns != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestALossIsCalledALoss(t *testing.T) {
	var totals ledger.Totals
	totals.Add(ledger.Record{Kind: ledger.Kind{Feature: ledger.Request, Shadow: true}, Traffic: ledger.Traffic{
		Requests: 1, Without: ledger.Load{Carried: 1000, Price: 1000}, Prune: ledger.Load{Carried: -30, Price: -50},
	}})
	lead := Summary{Logs: 1, Context: report.NewAccount(totals, true)}.Page(i18n.English).Lead[0]
	if !strings.Contains(lead, "carried is 3% higher") || !strings.Contains(lead, "price is 5% higher") {
		t.Error(lead)
	}
}

func TestADamagedLogIsNamedAndSkipped(t *testing.T) {
	dir, sound := t.TempDir(), reading(0).say("Done.").compressed()
	flipped := slices.Clone(sound)
	flipped[len(flipped)-1]++
	save(t, dir, "sound.jsonl.zstd", sound)
	var want []Damage
	for _, c := range []struct {
		name   string
		data   []byte
		reason string
	}{
		{"a.jsonl.zstd", sound[:len(sound)-9], "it ends in the middle of a frame"},
		{"b.jsonl.zstd", flipped, "line 6: CRC check failed"},
		{"c.jsonl.zstd", nil, "it is empty"},
		{"d.jsonl", []byte(`{"p": 1}`), "line 1: not the header of a dsh session"},
		{"e.jsonl", append(reading(0).plain(), `{"type": secret`...), "line 6: not a row that dsh writes"},
		{"f.jsonl", newScript(5, nil).plain(), "line 1: the format is 5, and this release reads 0 to 4"},
		{"g.jsonl", append(newScript(0, nil).plain(), make([]byte, 17<<20)...), "line 2: larger than the limit of 16 MiB"},
	} {
		want = append(want, Damage{save(t, dir, c.name, c.data), c.reason})
	}
	got := run(t, local, dir)
	if diff := cmp.Diff(want, got.Damaged); diff != "" || got.Logs != 1 || got.Results != 1 {
		t.Errorf("%d logs, %d results\n%s", got.Logs, got.Results, diff)
	}
}

func TestNamesStayTextOnThePage(t *testing.T) {
	summary := reading(4).call("<img src=x>\x1b[2J", object{}, "ok").run(t, local)
	summary.Damaged = []Damage{{filepath.Join("<script>", "session.jsonl"), "it is empty"}}
	for _, lang := range []i18n.Lang{i18n.English, i18n.Chinese} {
		page := summary.Page(lang).HTML()
		if strings.Contains(page, "<img") || strings.Contains(page, "<script") || strings.Contains(page, "\x1b") ||
			!strings.Contains(page, "&lt;img src=x&gt;") {
			t.Errorf("%s: %s", lang, page)
		}
	}
}

func FuzzLog(f *testing.F) {
	eager := local
	eager.Settings.Prune.MinTokens = 0
	for _, format := range []int{0, 4} {
		s := newScript(format, nil).user(request).say("Reading.").read("a.go", source[:600]).edit("a.go", gauge(2))
		f.Add(s.plain())
		f.Add(s.compressed())
	}
	f.Add([]byte(`{"type":"session"}` + "\n" + `{"type":"user/message","data":{"content":[{"type":"text","text":"\ud83d"}]}}`))
	f.Fuzz(func(t *testing.T, log []byte) {
		all := newSum(Logs{})
		tally, err := replay(t.Context(), bytes.NewReader(log), newSession("log", eager))
		all.add("log", tally, err)
		if got := all.summary(eager); got.Logs+len(got.Damaged) != 1 || got.Saving.Cuts > got.Results || got.Saving.NetTokens > got.Tokens {
			t.Errorf("got %+v", got)
		}
	})
}

package prune

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/prune/internal/logs"
)

// commandResult is a command's result in dsh, under the default settings.
func commandResult(command, text string) shorten.Result {
	call := toolcall.New("bash", toolcall.Arguments{Command: command})
	return shorten.Result{
		Call: call, Text: text, Request: "The build is failing. Find out why.", Lang: i18n.English, Settings: config.Defaults(),
		Ceiling:  toolcall.Cap{Size: toolcall.DefaultCapSize}.Ceiling(call, text),
		Recovery: shorten.WithRead, Locate: func(string) string { return "/saved.txt" },
	}
}

func listed(r shorten.Result) shorten.Result {
	r.Settings.Prune.ToolAllowlist = []string{r.Call.Tool}
	return r
}

func pruneOutput(r shorten.Result) shorten.Change { return Way().Shorten(context.Background(), r) }

var logPlaceholder = regexp.MustCompile(`<(?:n|w|ESC|CR)>`)

// expandLog makes an output of about this size from lines in the form of traps.txtar, and returns the lines that must survive.
func expandLog(pattern string, size int) (text string, needed []string) {
	random, number := rand.New(rand.NewPCG(1, 1)), 0
	fill := func(line string) string {
		number++
		return logPlaceholder.ReplaceAllStringFunc(line, func(name string) string {
			word := make([]byte, 4+random.IntN(5))
			for i := range word {
				word[i] = byte('a' + random.IntN(26))
			}
			return map[string]string{"<n>": strconv.Itoa(number), "<w>": string(word), "<ESC>": "\x1b", "<CR>": "\r"}[name]
		})
	}
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimSuffix(pattern, "\n"), "\n") {
		kind, body, _ := strings.Cut(line, " ")
		switch {
		case kind == "~":
			for end := out.Len() + size/strings.Count("\n"+pattern, "\n~"); out.Len() < end; {
				if out.WriteString(fill(body)); !strings.HasSuffix(body, "<CR>") {
					out.WriteString("\n")
				}
			}
		case strings.HasPrefix(kind, "!"):
			count, _ := strconv.Atoi(kind[1:])
			for range max(count, 1) {
				needed = append(needed, fill(body))
				out.WriteString(needed[len(needed)-1] + "\n")
			}
		default:
			out.WriteString(strings.TrimPrefix(body, " ") + "\n")
		}
	}
	return out.String(), needed
}

func TestLogTraps(t *testing.T) {
	traps, err := txtar.ParseFile("testdata/traps.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, trap := range traps.Files {
		header, pattern, _ := strings.Cut(string(trap.Data), "\n")
		command, outcome, _ := strings.Cut(header[len("$ "):], " => ")
		status, passes, _ := strings.Cut(outcome, " ")
		for _, size := range []int{12_000, 40_000, 200_000} {
			t.Run(fmt.Sprint(trap.Name, " in ", size), func(t *testing.T) {
				text, needed := expandLog(pattern, size)
				if status != "0" {
					text += "[exit code: " + status + "]"
				}
				r := listed(commandResult(command, text))
				r.Settings.Prune.MinTokens = 1000
				change := pruneOutput(r)
				wantWhole := passes == "untouched" || passes == "whole" && r.Ceiling == 0
				if (change.Text == "") != wantWhole || len(change.Text) > 31_000 {
					t.Fatalf("%d bytes are left, and the skip is %q", len(change.Text), change.Skip)
				}
				for _, line := range needed {
					if !strings.Contains(cmp.Or(change.Text, text), line+"\n") {
						t.Errorf("lost %q", line)
					}
				}
			})
		}
	}
}

const failingBuild = "~ cc -c src/<w><n>.c\n! src/pump.c:3:1: error: unknown type name 'litre'\n~ cc -c src/<w><n>.c\n"

func TestWhenAnOutputIsCut(t *testing.T) {
	small, _ := expandLog(failingBuild, 30_000)
	large, _ := expandLog(failingBuild, 90_000)
	errors, _ := expandLog("~ src/<w>.go:<n>:2: <w> is declared and not used\n", 30_000)
	with := func(text string, change func(*shorten.Result)) shorten.Result {
		r := commandResult("make build", text)
		change(&r)
		return r
	}
	const cut, notApplied = "cut", ""
	for name, c := range map[string]struct {
		result shorten.Result
		want   Skip
	}{
		"under the cap":         {commandResult("make build", small), notApplied},
		"and listed":            {listed(commandResult("make build", small)), cut},
		"and repeated":          {listed(with(small, func(r *shorten.Result) { r.Repeat = true })), Repeat},
		"and regretted":         {listed(with(small, func(r *shorten.Result) { r.Regrets = maxRegrets })), Regretted},
		"and all errors":        {listed(commandResult("go vet", errors)), NoSaving},
		"over the cap":          {commandResult("make build", large), cut},
		"and run again":         {with(large, func(r *shorten.Result) { r.Repeat, r.Regrets = true, maxRegrets }), cut},
		"with pruning off":      {with(large, func(r *shorten.Result) { r.Settings.Prune.Enabled = false }), notApplied},
		"with no read":          {with(large, func(r *shorten.Result) { r.Recovery = shorten.None }), Unrecoverable},
		"for a program":         {listed(with(large, func(r *shorten.Result) { r.Call.Nested = true })), Nested},
		"a small count":         {listed(commandResult("grep -r hay src > hits.txt; wc -l < hits.txt", "730\n")), NotALog},
		"JSON from a failure":   {commandResult("npm test", "["+strings.Repeat("\n\"error\",", 9000)+"0]\n[exit code: 1]"), JSON},
		"a log that is printed": {commandResult("cat build.log", large), cut},
	} {
		change := pruneOutput(c.result)
		if got := Skip(change.Skip); got != c.want && (c.want != cut || change.Text == "") || c.want != cut && change.Text != "" {
			t.Errorf("%s: %d bytes are left, and the skip is %q", name, len(change.Text), change.Skip)
		}
	}
}

func TestAnUnrecognisedFailureKeepsItsTail(t *testing.T) {
	text, _ := expandLog("~ <w> <w> <w> <w>\n", 200_000)
	if change := pruneOutput(commandResult("./deploy", text+"[exit code: 3]")); !strings.Contains(change.Text, text[len(text)-13_000:]) {
		t.Errorf("the last 13,000 bytes are not among the %d that are left", len(change.Text))
	}
}

func TestALongFirstReportStaysWhateverTheNetworkSays(t *testing.T) {
	var prefersTheEnd Network
	for _, name := range logs.FeatureNames() {
		prefersTheEnd.Features = append(prefersTheEnd.Features, FeatureWeights{Name: name, Direct: map[string]float32{"position": 100}[name]})
	}
	text, needed := expandLog(" $ pytest\n ======== FAILURES ========\n ________ test_first ________\n"+
		"!150     <w> = add(<w>, <w>, carry=True)\n! KeyError: total", 0)
	// The later failures are too many and too varied for the other floors.
	words := strings.Fields("tide moon wave reef sand gull mast keel port helm")
	for i := range 1000 {
		text += fmt.Sprintf("________ test_%d ________\nKeyError: %s %s %s\n", i, words[i%10], words[i/10%10], words[i/100])
	}
	text += strings.Repeat("cleaning up\n", 1000)
	got := ShortenOutput(commandResult("pytest", text+"[exit code: 1]"), &prefersTheEnd).Text
	if !strings.Contains(got, strings.Join(needed, "\n")) {
		t.Errorf("the first report is not whole in %d bytes", len(got))
	}
}

func TestTheMarkersOfDshSurviveAndStayLast(t *testing.T) {
	stream, _ := expandLog(failingBuild, 60_000)
	const truncated, ending = "[output truncated; full output: /tmp/out.log]\n[stderr]\n", "[timed out after 9ms]\n[exit code: 1]"
	got := pruneOutput(commandResult("make", stream+truncated+stream+ending)).Text
	if !strings.Contains(got, truncated) || !strings.HasSuffix(got, "/saved.txt\n"+ending) {
		t.Errorf("got %q", got)
	}
}

// Whatever the output, putting the rows that each marker names in its place gives the output back, and no diagnostic is halved.
func TestACutLogCanBeReadBack(t *testing.T) {
	const diagnostic = "error: the vat <n> leaks\n   --> src/<w>.rs:4:1\n    |\n  4 | fill();\n    | ^^^^ here\n  help: mend the <w>"
	parts := []string{"~ step <n> <w>", "~ 已完成 <n> 项<CR>", "! \x00\xff", "! [stderr]", "",
		"! " + strings.ReplaceAll(diagnostic, "\n", "\n! ")}
	for seed := range uint64(20) {
		random, pattern := rand.New(rand.NewPCG(seed, 1)), "~ <w>\n"
		for range 1 + random.IntN(400) {
			pattern += parts[random.IntN(len(parts))] + "\n"
		}
		text, _ := expandLog(pattern, 120_000)
		r := commandResult("cargo build", text+"[exit code: 1]")
		r.Ceiling = 2000 + random.IntN(47_000)
		change := pruneOutput(r)
		hidden, path := Markers(change.Text)
		if path != "/saved.txt" || len(change.Text) > r.Ceiling {
			t.Fatalf("seed %d: %d bytes are left under a ceiling of %d, and the skip is %q", seed, len(change.Text), r.Ceiling, change.Skip)
		}
		saved, lines := strings.Split(change.Original, "\n"), strings.Split(change.Text, "\n")
		var restored []string
		for _, line := range lines {
			if strings.HasPrefix(line, "[jev ") {
				restored, hidden = append(restored, saved[hidden[0][0]-1:hidden[0][1]]...), hidden[1:]
			} else if !strings.HasPrefix(line, "[jev] ") {
				restored = append(restored, line)
			}
		}
		if strings.Join(restored, "") != strings.NewReplacer("\n", "", "\x00", "␀").Replace(r.Text) {
			t.Errorf("seed %d: the markers do not give the output back", seed)
		}
		if slices.ContainsFunc(saved, func(row string) bool { return len([]rune(row)) > readLineCap }) {
			t.Errorf("seed %d: read would truncate a line of the original", seed)
		}
		if places, hints := strings.Count(change.Text, "   --> "), strings.Count(change.Text, "  help: "); places != hints {
			t.Errorf("seed %d: %d diagnostics begin and %d end", seed, places, hints)
		}
	}
}

func BenchmarkLogOf200KB(b *testing.B) {
	text, _ := expandLog("~ 2024-05-01T10:00:00.1Z <ESC>[32mCompiling<ESC>[0m <w> v0.<n>.0 (/home/ann/<w>)\n"+
		"~ src/<w>.c:<n>:5: warning: the <w> of '<w>' is not used\n"+failingBuild+"~ ok <n> - <w> <w> gives the <w> back\n", 200_000)
	r := commandResult("make test", text+"[exit code: 2]")
	b.SetBytes(int64(len(r.Text)))
	for b.Loop() {
		pruneOutput(r)
	}
}

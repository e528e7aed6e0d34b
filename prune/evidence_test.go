package prune

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/toolcall"
)

// None of these requests is among the examples on which the model was fitted.
func TestOnlyALocalNeedIsCut(t *testing.T) {
	article := Input{Tool: "web_fetch", Text: asFetch(page(60))}
	plan := Input{Tool: "read", Text: asRead("notes.md", strings.ReplaceAll(page(60), "## Part", "## Step"), 1)}
	hits := Input{Tool: "grep", Pattern: "weighLoad", Text: strings.ReplaceAll(search(manyFiles(20)...), "Weigh", "weighLoad")}
	for _, c := range []struct {
		input   Input
		request string
		want    Skip
	}{
		{article, "What does the page say about the lighthouse beacon?", ""},
		{article, "lighthouse beacon 在 fog 里为什么 flicker", ""},
		{article, "Leave nothing out when you read this, the beacon comes up later", WantsAll},
		{article, "整页都要看，beacon 的事回头再问", WantsAll},
		{article, "Besides the beacon, is anything else in here out of date?", WantsAll},
		{plan, "Why does the beacon flicker in fog?", ""},
		{plan, "Get going on the lighthouse beacon", WantsAll},
		{hits, "Why does the beacon flicker in fog?", ""},
		{hits, "weighLoad is to be tareLoad, around the beacon too", WantsAll},
	} {
		if c.input.Task = c.request; local(t, c.input, Options{}).Skip != c.want {
			t.Errorf("%q: skip %q, want %q", c.request, local(t, c.input, Options{}).Skip, c.want)
		}
	}
}

func TestAKeyMakesTheNeedInATableLocal(t *testing.T) {
	var table strings.Builder
	for row := range 600 {
		fmt.Fprintf(&table, "V%d,%s,%d,berth %d\n", 4000+row, []string{"moored", "under way", "in dock"}[row%3], 90+row*7%53, row%9)
	}
	input := Input{Tool: "read", Text: asRead("vessels.csv", table.String(), 1), Task: "Which berth has vessel V4321?"}
	if cut := local(t, input, Options{}); cut.Skip != "" || !strings.Contains(cut.Text(""), "V4321,") || len(cut.Text("")) > table.Len()/2 {
		t.Errorf("skip %q, and %d bytes of %d", cut.Skip, len(cut.Text("")), table.Len())
	}
	if input.Task = "Which berth has the vessel that is in dock?"; local(t, input, Options{}).Skip != WantsAll {
		t.Error("a table was cut for a request that gives no key")
	}
}

func finished(tool string, args toolcall.Arguments, text string) toolcall.Call {
	call := toolcall.New(tool, args)
	call.Text = &text
	return call
}

// reading returns what pruning makes of a read of a file in the workspace, after the earlier calls.
func reading(t *testing.T, workspace, file, text string, earlier ...toolcall.Call) shorten.Change {
	return Way().Shorten(t.Context(), shorten.Result{
		Call: toolcall.New("read", toolcall.Arguments{FilePath: file}), Text: asRead(file, text, 1), Request: question,
		Workspace: workspace, Settings: config.Defaults(), Recovery: shorten.WithRead, Earlier: earlier,
	})
}

func TestAFileThatWasSeenWholeIsLeftToFolding(t *testing.T) {
	file := source(60)
	for want, earlier := range map[bool]toolcall.Call{
		true:  finished("read", toolcall.Arguments{FilePath: "/w/a.go"}, asRead("a.go", file, 1)),
		false: finished("read", toolcall.Arguments{FilePath: "a.go", Limit: 20}, asRead("a.go", source(1), 1)),
	} {
		if got := reading(t, "/w", "a.go", file, earlier).Skip; (got == string(SeenWhole)) != want {
			t.Errorf("skip %q after %s", got, earlier.Arguments)
		}
	}
}

func TestALineThatASearchHasJustFoundStays(t *testing.T) {
	file := source(60)
	number := reading(t, "/w", "a.go", file).Hidden[0][0] + 1
	line := strings.Split(file, "\n")[number-1]
	for _, search := range []toolcall.Call{
		finished("grep", toolcall.Arguments{Pattern: "x"}, fmt.Sprintf("Found 1 match\n\na.go\nLine %d: %s", number, line)),
		finished("bash", toolcall.Arguments{Command: "grep -n x a.go"}, fmt.Sprintf("%d:%s", number, line)),
		finished("bash", toolcall.Arguments{Command: "rg -n x"}, fmt.Sprintf("./a.go:%d:%s", number, line)),
	} {
		wantAll(t, reading(t, "/w", "a.go", file, search).Text, fmt.Sprintf("\n%d: %s\n", number, line), " hidden]")
	}
}

func TestAnAgentInMidWorkLosesLess(t *testing.T) {
	first := reading(t, "/w", "a.go", source(60)).Text
	above, _, _ := strings.Cut(source(60), needle)
	hit := fmt.Sprintf("%d:%s", strings.Count(above, "\n")+1, needle)
	later := reading(t, "/w", "a.go", source(60), finished("bash", toolcall.Arguments{Command: "grep -n fog a.go"}, hit)).Text
	if first == "" || len(later) <= len(first) || !strings.Contains(later, needle) {
		t.Errorf("%d bytes at first, and %d later", len(first), len(later))
	}
}

func TestALookUpIsCutAsFarAfterOtherCalls(t *testing.T) {
	input := Input{Tool: "read", Text: asRead("a.go", source(60), 1), Task: "Where does the lighthouse beacon flicker in fog?"}
	first := local(t, input, Options{InHarness: true})
	input.Earlier = []toolcall.Call{finished("glob", toolcall.Arguments{Pattern: "*.go"}, "a.go")}
	if later := local(t, input, Options{InHarness: true}); first.Skip != "" || later.Text("") != first.Text("") {
		t.Errorf("%d bytes at first, and %d later", len(first.Text("")), len(later.Text("")))
	}
}

func TestEveryFeatureOfRiskHasAWeight(t *testing.T) {
	plan, _ := ranked(Input{Tool: "read", Text: asRead("a.go", source(60), 1), Task: question}, Options{})
	features, weights := slices.Sorted(maps.Keys(plan.riskFeatures())), slices.Sorted(maps.Keys(embeddedRiskWeights()))
	if !slices.Equal(features, weights) {
		t.Errorf("the features are %q, but the weights are for %q", features, weights)
	}
}

func TestInstructionsPassWholeByAnyRoute(t *testing.T) {
	workspace := t.TempDir()
	for _, file := range []string{"sub/CLAUDE.md", "docs/house.md", "docs/plain.md", "kit/tides/SKILL.md", "kit/tides/more/tables.md"} {
		file = filepath.Join(workspace, file)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"rules.md": "sub/CLAUDE.md", "AGENTS.md": "docs/house.md", "linked": "kit/tides/more"} {
		if err := os.Symlink(target, filepath.Join(workspace, link)); err != nil {
			t.Skip("this system allows no links:", err)
		}
	}
	for file, want := range map[string]Skip{
		"rules.md": InstructionFile, "docs/house.md": InstructionFile, "linked/tables.md": InstructionFile, "docs/plain.md": "",
	} {
		if got := reading(t, workspace, file, page(60)).Skip; got != string(want) {
			t.Errorf("%s: skip %q, want %q", file, got, want)
		}
	}
	for _, text := range []string{
		"Fetched https://a.example/main/SKILL.md?raw=1#top (HTTP 200)\n\n" + page(60),
		"Fetched https://a.example/skills/tides/references/tables.md (HTTP 200)\n\n" + page(60),
		asFetch("---\nname: tides\ndescription: Reads tide tables.\n---\n" + page(60)),
	} {
		if got := local(t, Input{Tool: "web_fetch", Text: text, Task: question}, Options{}).Skip; got != InstructionFile {
			t.Errorf("%.70q: skip %q", text, got)
		}
	}
}

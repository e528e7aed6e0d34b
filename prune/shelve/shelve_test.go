package shelve

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/judge/judgetest"
	"dsh-jev-sidecar/internal/toolcall"
)

type args = toolcall.Arguments

var topics = strings.Fields("retry invoice session upload billing search")

func asRead(topic string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "%d: const %sStep%d = (job) => handle(job, %d)\n", i+1, topic, i, i)
	}
	return "<path>/w/a.js</path>\n<type>file</type>\n<content>\n" + text.String() + "\n(End of file)\n</content>"
}

func step(tool string, arguments args, text string) []event.Event {
	call := toolcall.New(tool, arguments)
	return []event.Event{{Kind: event.Reply}, {Kind: event.Call, Call: call}, {Kind: event.Result, Call: call, Text: text}}
}

// studied returns a conversation with a turn of about 11,000 tokens for each topic.
func studied(request string, topics ...string) Input {
	in := Input{Request: request, CachePrice: 0.02}
	for _, topic := range topics {
		in.Context = append(in.Context, event.Event{Kind: event.Request, Text: "How does the " + topic + " module work?"})
		in.Context = append(in.Context, step("read", args{FilePath: "src/" + topic + ".js"}, asRead(topic, 760))...)
		in.Context = append(in.Context, event.Event{Kind: event.Reply, Text: "It handles jobs."})
	}
	in.Cached = len(in.Context)
	return in
}

// staying returns the files whose reads are not set aside.
func staying(t *testing.T, in Input) string {
	var names []string
	chosen := Choose(t.Context(), in).Results
	for i, e := range in.Context {
		if e.Kind == event.Result && !slices.ContainsFunc(chosen, func(r Result) bool { return r.Position == i }) {
			names = append(names, strings.TrimSuffix(name(e.Call.Args().FilePath), ".js"))
		}
	}
	return strings.Join(names, " ")
}

func TestAFollowUpFindsItsFilesStillThere(t *testing.T) {
	for request, want := range map[string]string{
		"Now add a dark colour scheme to the settings page":    "",
		"back to the retries":                                  "retry billing search",
		"Let us go back and make the invoices round correctly": "invoice",
		"我们回到重试的问题，请把每一次的等待时间改成指数增长":                           "retry",
		"Does upload.js close its stream on every path?":       "upload",
		"the same for the other one":                           "billing search",
		"继续":                                                   "billing search",
	} {
		in := studied(request, topics...)
		in.Cached = 0 // The price is then no reason to keep anything.
		if got := staying(t, in); got != want {
			t.Errorf("%q keeps %q, want %q", request, got, want)
		}
	}
	in := studied("Yes, please go ahead with what you proposed there, and tell me afterwards", topics...)
	in.Context[len(in.Context)-1].Text, in.Cached = "I would move that check into session.js.", 0
	if got := staying(t, in); got != "session" {
		t.Errorf("the answer to a proposal keeps %q", got)
	}
}

func TestItHappensOnlyWhenItPays(t *testing.T) {
	const request = "Now add a dark colour scheme to the settings page"
	// Much of this conversation is talk, which would have to be sent again uncached.
	talkative := func(change func(*Input)) Input {
		in := studied(request, topics[:3]...)
		in.Context = append(in.Context, event.Event{Kind: event.Reply, Text: strings.Repeat("Some more words. ", 20_000)})
		in.Cached = len(in.Context)
		change(&in)
		return in
	}
	for name, c := range map[string]struct {
		in   Input
		want int
	}{
		"a short conversation":      {studied(request, topics[:1]...), 0},
		"a young one":               {studied(request, topics[:3]...), 0},
		"a long one":                {studied(request, topics...), 6},
		"a dear cache to break":     {talkative(func(*Input) {}), 0},
		"a cache that is broken":    {talkative(func(in *Input) { in.Cached = 0 }), 3},
		"a cache that saves little": {talkative(func(in *Input) { in.CachePrice = 0.5 }), 3},
	} {
		if got := len(Choose(t.Context(), c.in).Results); got != c.want {
			t.Errorf("%s: %d results go, want %d", name, got, c.want)
		}
	}
	in := studied(request, topics...)
	if _, pays := Check(in, in.Context); pays {
		t.Error("freeing nothing pays")
	}
}

func TestWhatIsToBeFollowedStaysAndRegretKeepsMore(t *testing.T) {
	in := studied("Now add a dark colour scheme to the settings page", topics...)
	in.Context = slices.Concat(step("read", args{FilePath: "AGENTS.md"}, asRead("rule", 200)), step("read", args{FilePath: "PLAN.md"}, asRead("task", 200)),
		step("skill", args{FilePath: "skill"}, asRead("skill", 200)), in.Context)
	if got := staying(t, in); got != "AGENTS.md PLAN.md skill" {
		t.Errorf("%q stay", got)
	}
	if in.Regrets = 8; !strings.HasSuffix(staying(t, in), "skill search") {
		t.Errorf("after regrets, %q stay", staying(t, in))
	}
}

func TestAFileThatTheInstructionsLinkToStays(t *testing.T) {
	in := studied("Now add a dark colour scheme to the settings page", topics...)
	in.Workspace = t.TempDir()
	in.Context = slices.Concat(step("read", args{FilePath: "rules.md"}, asRead("rule", 400)), in.Context)
	rules := filepath.Join(in.Workspace, "rules.md")
	if err := errors.Join(os.WriteFile(rules, nil, 0o600), os.Symlink(rules, filepath.Join(in.Workspace, "AGENTS.md"))); err != nil {
		t.Fatal(err)
	}
	if got := staying(t, in); got != "rules.md" {
		t.Errorf("%q stay", got)
	}
}

func TestAJudgeKeepsWhatWordsMissAndAFlatOneChangesNothing(t *testing.T) {
	server := judgetest.Start(t, judgetest.Options{})
	in := studied("Why are customers sometimes charged twice over?", topics...)
	in.Cached = 0
	in.Admit = func(call toolcall.Call) (string, judge.Rater) {
		return asRead(strings.TrimSuffix(name(call.Args().FilePath), ".js"), 800), server.Rater(nil)
	}
	server.Force("excerpt", 0.95)
	if got := staying(t, in); got != "" {
		t.Errorf("a flat judge keeps %q", got)
	}
	in.Request += " Look."
	server.Force("excerpt", 0.05)
	server.Force("billingStep", 0.95)
	if got := staying(t, in); got != "billing" {
		t.Errorf("a discerning judge keeps %q", got)
	}
}

func TestAStubSaysWhatItWasHowItEndedAndHowToGetItBack(t *testing.T) {
	const path = `C:\Users\ann: 1-2\originals\ab.txt`
	file, command := Result{call: toolcall.Call{Tool: "read"}}, Result{call: toolcall.Call{Tool: "bash"}}
	if diff := cmp.Diff("[jev shelved] These 5 lines have been set aside. If you need them, read: "+path+"\nThe last line was: 2 failed\n[exit code: 1]",
		command.Stub(i18n.English, "ok\n[stderr]\n2 failed\n\n[exit code: 1]", path)); diff != "" {
		t.Error(diff)
	}
	for _, lang := range i18n.Langs {
		for text, want := range map[string]Stub{
			file.Stub(lang, asRead("a", 9), ""):   {Rows: toolcall.Range{1, 9}},
			file.Stub(lang, asRead("a", 9), path): {toolcall.Range{1, 9}, path},
			command.Stub(lang, "1-2: a\nb", path): {Original: path},
		} {
			if got, ok := ParseStub(text); !ok || got != want {
				t.Errorf("%q reads as %+v", text, got)
			}
		}
	}
}

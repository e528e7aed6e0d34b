package rank

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dsh-jev-sidecar/internal/toolcall/render"
	"dsh-jev-sidecar/prune/internal/segment"
)

func TestTheWeightsFitTheFeatures(t *testing.T) {
	for _, sample := range [segment.Kinds][2]string{{"read", "a.go"}, {"read", "a.md"}, {"grep", ""}} {
		doc := segment.Split(render.Parse(sample[0], "a.go:1:tide"), sample[0], sample[1])
		var fitted []string
		for _, input := range embedded()[doc.Kind.String()].Features {
			fitted = append(fitted, input.Name)
		}
		if diff := cmp.Diff(Describe(doc, Request{}).Names, fitted); diff != "" {
			t.Errorf("%s needs fitting again:\n%s", doc.Kind, diff)
		}
	}
}

func TestCitedLines(t *testing.T) {
	for text, want := range map[string][]int{
		`  File "/app/tide.py", line 12, in rise`:        {12},
		`  File "/app/moon.py", line 12, in rise`:        nil,
		"at rise (tide.py:34:5)\nat fall (moon.py:9:1)":  {34},
		"see https://a.example/blob/main/tide.py#L56-60": {56},
		"It goes wrong on line 78.":                      {78},
		"第 90 行不对":                                       {90},
	} {
		if got := CitedLines(text, "tide.py"); !slices.Equal(got, want) {
			t.Errorf("%q cites %v, want %v", text, got, want)
		}
	}
}

func TestStoryOf(t *testing.T) {
	report := []struct {
		line  string
		story bool
	}{
		{"rise(moon) = NaN", true},
		{"### What happened?", false},
		{"- [x] I searched for other reports", false},
		{"The tide stops at midnight, since 2.1 or so, if `rise(moon)` is called twice in a row.", true},
		{"```py", false},
		{"print the tide", false},
		{"```", false},
		{"```rise``` alone", false},
		{"tide = rise(moon)", false},
		{`File "/app/tide.py", line 12, in rise`, false},
		{"at Tide.rise(Tide.java:34)", false},
		{"almanac: 3.2.1", false},
		{"调用rise(moon)之后潮水就不再上涨了", true},
	}
	var text string
	var want []string
	for _, row := range report {
		if text += row.line + "\r\n"; row.story {
			want = append(want, row.line)
		}
	}
	if diff := cmp.Diff(want, storyOf(text)); diff != "" {
		t.Error(diff)
	}
}

func TestANamedFunctionLeadsToWhatItUses(t *testing.T) {
	const code = "SLACK_WATER = 3\n\ndef predict():\n    return _harmonic_sum() + SLACK_WATER\n\n" +
		"def _harmonic_sum():\n    return 1\n\ndef _unused_sum():\n    return 2\n"
	description := Describe(segment.Split(render.Parse("read", code), "read", "a.py"), Request{Task: "predict() is off by an hour"})
	var used []bool
	for _, value := range description.columns[slices.Index(description.Names, "used by the best")] {
		used = append(used, value > 0)
	}
	if want := []bool{true, false, true, false}; !slices.Equal(used, want) {
		t.Errorf("the blocks that predict uses are %v, want %v", used, want)
	}
}

func TestALayoutDoesNotChangeTheRanking(t *testing.T) {
	code, numbered := "func rise() {\n\ttide++\n}\n\nfunc fall() {\n\tmoon--\n}", "1: func rise() {\n2: \ttide++\n3: }\n4: \n5: func fall() {\n6: \tmoon--\n7: }"
	rank := func(text string) []float64 {
		shares, _ := Rank(segment.Split(render.Parse("read", text), "read", "a.go"), Request{Task: "the moon falls"}, nil)
		return shares
	}
	plain, rendered := rank(code), rank("<path>a.go</path>\n<type>file</type>\n<content>\n"+numbered+"\n\n(End of file - total 7 lines)\n</content>")
	if !slices.Equal(plain, rendered) || plain[1] <= plain[0] {
		t.Errorf("plain %v, rendered %v", plain, rendered)
	}
}

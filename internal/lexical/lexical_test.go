package lexical

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func TestSplitIdentifier(t *testing.T) {
	for token, want := range map[string][]string{
		"parse_HTTPHeader2": {"parse", "HTTP", "Header", "2"},
		"__init__":          {"init"},
		"validURLs":         {"valid", "URLs"},
		"HTTPUser":          {"HTTP", "User"},
		"École":             {"École"},
		"_":                 nil,
	} {
		if diff := cmp.Diff(want, splitIdentifier(token)); diff != "" {
			t.Errorf("%s: %s", token, diff)
		}
	}
}

func TestSpellingsOfOneNameMatch(t *testing.T) {
	var s Scanner
	want := s.Terms("retryDelay")
	for _, spelling := range []string{"retry_delay", "RETRY_DELAY", "(RetryDelay)"} {
		if got := s.Terms(spelling); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", spelling, got, want)
		}
	}
	if kind := s.Whole("retryDelay").Kind(); kind != Name {
		t.Errorf("the whole identifier has kind %d", kind)
	}
}

func TestBM25FindsTheDocument(t *testing.T) {
	texts := []string{"func parseTideTable(rows)", "the moon is what it is", "港口的潮汐每天两次", "汐止的潮州菜"}
	for request, want := range map[string]int{"Parsing of tides is slow": 0, "what about moons": 1, "潮汐是什么": 2} {
		var s Scanner
		var documents []Document
		for _, text := range texts {
			documents = append(documents, NewDocument(s.Terms(text)))
		}
		scores, _ := BM25(NewQuery(s.Terms(request)), documents)
		if got := slices.Index(scores, slices.Max(scores)); got != want || scores[got] == 0 {
			t.Errorf("%q scores %v, want document %d first", request, scores, want)
		}
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("getURLs 潮汐\xff_x9 한글")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for at, token := range Tokens(text) {
			if at < end || token == "" || text[at:at+len(token)] != token {
				t.Fatalf("token %q at %d after %d", token, at, end)
			}
			end = at + len(token)
		}
		new(Scanner).Terms(text)
	})
}

func TestTraditionalMatchesSimplified(t *testing.T) {
	var s Scanner
	if got, want := s.Terms("這個線程為什麼"), s.Terms("这个线程为什么"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGlosses(t *testing.T) {
	got := map[string]string{}
	for _, gloss := range Glosses("worker 的線程遇到潮汐") {
		got[gloss.Chinese], _, _ = strings.Cut(gloss.English, " ")
	}
	if diff := cmp.Diff(map[string]string{"线程": "thread", "遇到": "meet", "潮汐": "tide"}, got); diff != "" {
		t.Error(diff)
	}
	if words := ChineseFor("tide"); !slices.Contains(words, "潮汐") {
		t.Errorf("tide is %v", words)
	}
}

func TestGlossariesAreSorted(t *testing.T) {
	for _, glossary := range []string{softwareGlossary, generalGlossary} {
		if !slices.IsSorted(slices.Collect(strings.Lines(glossary))) {
			t.Errorf("the glossary that starts %.20q cannot be bisected", glossary)
		}
	}
}

func TestAmong(t *testing.T) {
	for word, want := range map[string]bool{"if": true, "elif": true, "else": true, "el": false, "lif": false, "": false} {
		if Among("elif else if", word) != want {
			t.Errorf("%q: want %v", word, want)
		}
	}
}

func TestAppendLowerEqualsToLower(t *testing.T) {
	var ascii []byte
	for c := range byte(utf8.RuneSelf) {
		ascii = append(ascii, c)
	}
	text := string(ascii) + "High TIDE İÉ 潮汐 \xff AT SIX O'CLOCK"
	for start := range len(text) {
		if got, want := string(AppendLower(nil, text[start:])), strings.ToLower(text[start:]); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

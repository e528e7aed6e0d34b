package tokens

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	loader "github.com/pkoukk/tiktoken-go-loader"
)

func TestCountsEqualThoseOfTheLibraryUsedPlainly(t *testing.T) {
	published, err := loader.NewOfflineLoader().LoadTiktokenBpe("o200k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	ours := ranks{}
	for token, rank := range published {
		if ours.addPrefixes(token); len(token) == 1 {
			ours[token] = rank
		}
	}
	if !maps.Equal(published, ours) {
		t.Fatal("the vocabulary differs from the published one; run go generate")
	}
	source, err := os.ReadFile("tokens.go")
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, text := range []string{strings.Repeat(string(source), 7), "It's high tide at 06:10.\n\n  潮汐每天两次。<|endoftext|> \xff\xff🌊", ""} {
		counts[text] = Count(text)
	}
	maps.Copy(encoder.ranks, published)
	if got := encoder.EncodeOrdinary("hello world"); !slices.Equal(got, []int{24912, 2375}) {
		t.Fatalf("the encoder does not use the vocabulary: %v", got)
	}
	for text, got := range counts {
		if want := len(encoder.EncodeOrdinary(text)); got != want || Count(text) != want {
			t.Errorf("Count(%.20q) = %d, and then %d, want %d", text, got, Count(text), want)
		}
	}
}

func TestUnbrokenAndHugeTextsAreCountedInProportion(t *testing.T) {
	for _, unit := range []string{"a", "潮", "high tide "} {
		small, huge := Count(strings.Repeat(unit, 100_000)), Count(strings.Repeat(unit, 2_000_000))
		if ratio := float64(huge) / float64(small); ratio < 19.9 || ratio > 20.1 {
			t.Errorf("%q: twenty times the text has %.2f times the tokens", unit, ratio)
		}
	}
}

func TestAtLeast(t *testing.T) {
	text := strings.Repeat("high tide ", 100)
	for n, want := range map[int]bool{10: true, 200: true, 250: false, 900: false} {
		if AtLeast(text, n) != want {
			t.Errorf("AtLeast(%d) = %v", n, !want)
		}
	}
}

package extent

import (
	"os"
	"strings"
	"testing"
)

// The weights were fitted on these examples, so this says nothing of other wordings. It fails when the weights have gone stale.
func TestTheWeightsFitTheFeatures(t *testing.T) {
	for file, local := range map[string]bool{"testdata/local.txt": true, "testdata/whole.txt": false} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		right, all := 0, 0
		for line := range strings.SplitSeq(string(data), "\n") {
			if line == "" || line[0] == '#' || line[0] == '@' {
				continue
			}
			if all++; Local(line) > 0 == local {
				right++
			}
		}
		if right*100 < all*97 {
			t.Errorf("%s: %d of %d are right", file, right, all)
		}
	}
}

func TestAnAskBesideAPaste(t *testing.T) {
	paste := "The worker crashes on an empty job\n" + strings.Repeat("  at run (worker.js:12)\n", 100)
	for request, local := range map[string]bool{
		paste:                    true,
		"Review this:\n" + paste: true,
		paste + "Now summarise the whole report.":        false,
		"Translate the whole file into French\n" + paste: false,
	} {
		if Local(request) > 0 != local {
			t.Errorf("%.40q … %q: odds %.1f", request, request[len(request)-30:], Local(request))
		}
	}
}

func TestALookUpAsksForAFact(t *testing.T) {
	for request, want := range map[string]bool{
		"what is the keel depth": true, "keel depth?": true, "吃水深度是多少": true,
		"can you make the keel deeper?": false, "why is the keel so deep?": false, "A pilot who boards late is not logged": false,
	} {
		if IsLookUp(request) != want {
			t.Errorf("%q: want %v", request, want)
		}
	}
}

func TestEveryPhraseIsShortEnoughToBeFound(t *testing.T) {
	for phrase := range conceptsByPhrase() {
		if len(strings.Fields(phrase)) > maxPhrase {
			t.Errorf("%q is too long", phrase)
		}
	}
}

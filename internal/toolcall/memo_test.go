package toolcall

import "testing"

func TestAMemoNeverAnswersForOtherArguments(t *testing.T) {
	first := New("bash", Arguments{Command: "cat tides.md"}).Memoized(Call{})
	if shown, _ := first.Files(); len(shown) != 1 {
		t.Fatalf("got %v", shown)
	}
	other := New("bash", Arguments{Command: "ls"})
	changed := first
	changed.Arguments = other.Arguments
	for _, call := range []Call{changed, other.Memoized(first)} {
		shown, _ := call.Files()
		if len(shown) > 0 || call.Args().Command != "ls" || call.Identity("") != other.Identity("") || call.Line("").Commands[0].Words[0] != "ls" {
			t.Errorf("%s is taken for %s", call.Arguments, first.Arguments)
		}
	}
}

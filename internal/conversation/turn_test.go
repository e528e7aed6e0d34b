package conversation

import (
	"fmt"
	"testing"

	"dsh-jev-sidecar/internal/conversation/event"
	"dsh-jev-sidecar/ledger"
	"dsh-jev-sidecar/suggest"
)

func TestAHintCountsOnlyIfTheModelGotIt(t *testing.T) {
	catalog := []suggest.Skill{{Name: "postgres-tuning", Description: "Diagnose a slow PostgreSQL query and choose a database index."}}
	for i := range 20 {
		catalog = append(catalog, suggest.Skill{Name: fmt.Sprint("chore-", i), Description: fmt.Sprint("Water the plants in bed ", i)})
	}
	for shown, want := range map[bool]string{true: "suggested", false: "timeout"} {
		a := start(t, object{"backend": "local"})
		a.observe(event.Event{Catalog: catalog})
		hint := a.turn("Our PostgreSQL query is slow. Choose a database index.").Hint
		if hint == "" {
			t.Fatal("there is no hint")
		}
		if shown {
			a.observe(event.Event{Text: hint, Ours: true})
		}
		if a.observe(event.Event{Kind: event.Reply}); a.latest(ledger.Suggest) != want {
			t.Errorf("shown %v: the ledger has %q, want %q", shown, a.latest(ledger.Suggest), want)
		}
	}
}

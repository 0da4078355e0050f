package main

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/dev/prose"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func TestTheJudgeKnowsATextWithoutGit(t *testing.T) {
	text := prose.Text("one", 300)
	for name, c := range map[string]struct {
		title, body string
		want        int
	}{
		"a light edit":                 {"Other", prose.Edit(text, "edit", 40), 1},
		"a heavy edit under one title": {"ONE", prose.Edit(text, "edit", 6), 1},
		"a heavy edit under another":   {"Other", prose.Edit(text, "edit", 6), 0},
		"another text under one title": {"One", prose.Text("two", 300), 0},
	} {
		j := newJudge()
		j.look("", map[string][]sandbox.Post{"a": {{ID: "1", Title: "One", Body: text}, {ID: "2", Title: c.title, Body: c.body}}}, ledger.NewState())
		if len(j.found.duplicates) != c.want {
			t.Errorf("%s: found %q", name, j.found.duplicates)
		}
	}
}

package triage

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/status"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

// maxAnswer keeps a reply with a few answers within GitHub's 65,536 characters.
const maxAnswer = 15_000

// helpTable lists the verbs, in Markdown.
func helpTable() string {
	table := gfm.Header("Comment", "Does")
	for _, v := range verbs {
		table += gfm.Row(gfm.Code(Prefix+" "+v.String()), gfm.Text(v.does))
	}
	return table
}

// verbList lists the verbs on one line.
func verbList() string {
	var forms []string
	for _, v := range verbs {
		forms = append(forms, v.String())
	}
	return strings.Join(forms, ", ")
}

// statusOf returns what the status command prints, in Markdown.
func statusOf(r *run.Run, target string) (string, error) {
	found, err := status.Read(r.State(), target, r.Config, r.Files, r.Clock.Now())
	if err != nil {
		return "", err
	}
	return gfm.Block(secret.Shorten(r.Runner.Scrubber.Scrub(found.String()), maxAnswer)), nil
}

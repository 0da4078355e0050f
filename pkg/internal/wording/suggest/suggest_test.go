package suggest

import "testing"

func TestUnknown(t *testing.T) {
	known := []string{"dry-run", "drafts", "since"}
	for word, want := range map[string]string{
		"dry_run": `unknown key "dry_run"; did you mean "dry-run"?`,
		"DRAFT":   `unknown key "DRAFT"; did you mean "drafts"?`,
		"colour":  `unknown key "colour"; use one of: dry-run, drafts, since`,
	} {
		if got := Unknown("key", word, known).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

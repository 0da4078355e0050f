package article

import (
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform/standardsite"
)

func TestAMirrorIsNoEditAndLeavesNoTrace(t *testing.T) {
	const record = "at://did:plc:me/site.standard.document/3abc"
	urls, addresses := map[string]string{"standard-site": record}, []string{record}
	companion := standardsite.Profile.Companion
	digest := func(file []byte) string {
		d, problem := open(file)
		if problem != nil {
			t.Fatalf("%q: %v", file, problem)
		}
		return d.digest("")
	}
	for _, c := range []struct {
		file, want string
		zola       bool
	}{
		{"---\ntitle: Tea # Hot.\n---\nWords.\n", "\natUri: \"" + record + "\"\n", false},
		{"---\r\ntitle: Tea\r\n---\r\nWords.\r\n", "\r\natUri: \"" + record + "\"\r\n", false},
		{"+++\ntitle = \"Tea\"\n+++\nWords.\n", "\natUri = \"" + record + "\"\n", false},
		{"+++\ntitle = \"Tea\"\n+++\nWords.\n", "\natUri = \"" + record + "\"\n", true},
		{"{\n  \"title\": \"Tea\"\n}\nWords.\n", "\"atUri\": \"" + record + "\"", false},
		{"Title: Tea\nDate: 2026-01-01\n\nWords.\n", "\natUri: " + record + "\n\n", false},
		{"# Tea\n\nWords.\n", "\natUri: \"" + record + "\"\n", false},
	} {
		text, err := setURLs([]byte(c.file), urls, c.zola)
		if err == nil {
			text, err = SetMirror(text, companion, addresses, c.zola)
		}
		above, _, _ := strings.Cut(string(text), "atUri")
		if err != nil || !strings.Contains(string(text), c.want) || strings.Contains(above, "[extra") != c.zola || digest(text) != digest([]byte(c.file)) {
			t.Errorf("%q became %q, %v", c.file, text, err)
			continue
		}
		if text, err = RemoveMirror(text, companion, addresses); err == nil {
			text, err = RemoveURLs(text, urls, false)
		}
		if err != nil || string(text) != c.file {
			t.Errorf("%q ended as %q, %v", c.file, text, err)
		}
	}

	// Another tool's key is the author's text, as it always was.
	theirs := []byte("---\ntitle: Tea\natUri: " + record + "\n---\n")
	if left, err := RemoveMirror(theirs, companion, addresses); err != nil || string(left) != string(theirs) || digest(theirs) == digest([]byte("---\ntitle: Tea\n---\n")) {
		t.Errorf("another tool's key is taken for ours: %q, %v", left, err)
	}
	// A blank, or the address that came with a copied file, is replaced where it stands.
	for _, old := range []string{`""`, "at://did:plc:me/site.standard.document/3old"} {
		text, err := SetMirror([]byte("---\nparams:\n  aturi: "+old+"\ntitle: Tea\n---\n"), companion, addresses, false)
		if err != nil || strings.ReplaceAll(string(text), `"`, "") != "---\nparams:\n  aturi: "+record+"\ntitle: Tea\n---\n" {
			t.Errorf("%s became %q, %v", old, text, err)
		}
	}
	// Some blogs keep the post that has their comments there.
	for _, own := range []string{"at://did:plc:me/app.bsky.feed.post/3abc", "https://bsky.app/profile/me/post/3abc", "{a: b}"} {
		file := "---\natUri: " + own + "\n---\n"
		if text, err := SetMirror([]byte(file), companion, addresses, false); err != nil || string(text) != file {
			t.Errorf("%s became %q, %v", own, text, err)
		}
	}
}

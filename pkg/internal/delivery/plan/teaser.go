package plan

import (
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// stored returns the teaser as the ledger reads it back.
func stored(t post.Teaser) ledger.Teaser {
	s := ledger.Teaser{
		Title: t.Title, Description: t.Description, Link: t.Link, Tags: append([]string(nil), t.Tags...), Language: t.Language,
		CoverPath: t.CoverPath, CoverURL: t.CoverURL, Text: t.Text, Verbatim: t.Verbatim, Part: t.Part,
		Warning: t.Warning, Tag: t.Tag, Changes: t.Changes, Fault: t.Fault,
	}
	for _, picture := range t.Pictures {
		s.Pictures = append(s.Pictures, ledger.Picture(picture))
	}
	return s
}

// Teaser returns a teaser from the ledger as something to compose.
func Teaser(s ledger.Teaser) post.Teaser {
	t := post.Teaser{
		Title: s.Title, Description: s.Description, Link: s.Link, Tags: s.Tags, Language: s.Language,
		CoverPath: s.CoverPath, CoverURL: s.CoverURL, Text: s.Text, Verbatim: s.Verbatim, Part: s.Part,
		Warning: s.Warning, Tag: s.Tag, Changes: s.Changes, Fault: s.Fault,
	}
	for _, picture := range s.Pictures {
		t.Pictures = append(t.Pictures, post.Picture(picture))
	}
	return t
}

package preview

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// A Document is the preview as preview --json gives it.
type Document struct {
	Articles []jsonArticle `json:"articles"`
}

type jsonArticle struct {
	Path     string              `json:"path"`
	Title    string              `json:"title"`
	Date     string              `json:"date"`
	Tags     []string            `json:"tags"`
	URL      string              `json:"url"`
	Skipped  string              `json:"skipped"`
	Posts    map[string]jsonPost `json:"posts"`
	Problems []post.Problem      `json:"problems"`
}

type jsonPost struct {
	Title        string   `json:"title"`
	Body         string   `json:"body"`
	Tags         []string `json:"tags"`
	CanonicalURL string   `json:"canonical_url"`
	Cover        string   `json:"cover"`
}

// Document returns the preview for programs. Every key is always there, and no
// list is null.
func (p Preview) Document() Document {
	out := Document{Articles: []jsonArticle{}}
	for _, a := range p.Articles {
		entry := jsonArticle{
			Path: a.Path, Title: a.Title, Tags: list(a.Tags), URL: a.URL, Skipped: a.Skipped,
			Posts: map[string]jsonPost{}, Problems: list(a.Problems),
		}
		if !a.Date.IsZero() {
			entry.Date = a.Date.Format(time.RFC3339)
		}
		for _, c := range a.Copies {
			entry.Posts[c.Account] = jsonPost{c.Post.Title, c.Post.Body, list(c.Post.Tags), c.Post.CanonicalURL, c.Post.Cover}
		}
		out.Articles = append(out.Articles, entry)
	}
	return out
}

func list[T any](items []T) []T { return append([]T{}, items...) }

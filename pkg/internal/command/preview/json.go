package preview

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// A Document is the preview as preview --json gives it.
type Document struct {
	Articles []jsonArticle `json:"articles"`
	Queue    []jsonLine    `json:"queue,omitzero"`
}

type jsonArticle struct {
	Path     string              `json:"path"`
	Title    string              `json:"title"`
	Date     string              `json:"date"`
	Tags     []string            `json:"tags"`
	URL      string              `json:"url"`
	Note     bool                `json:"note,omitzero"`
	Skipped  string              `json:"skipped"`
	Posts    map[string]jsonPost `json:"posts"`
	Problems []post.Problem      `json:"problems"`
}

type jsonLine struct {
	Path     string              `json:"path"`
	Line     int                 `json:"line"`
	ID       string              `json:"id"`
	At       string              `json:"at"`
	Skipped  string              `json:"skipped"`
	Posts    map[string]jsonPost `json:"posts"`
	Problems []post.Problem      `json:"problems"`
}

type jsonPost struct {
	Title        string         `json:"title"`
	Body         string         `json:"body"`
	Tags         []string       `json:"tags"`
	CanonicalURL string         `json:"canonical_url"`
	Cover        string         `json:"cover"`
	Replies      []string       `json:"replies,omitempty"`
	Pictures     []post.Picture `json:"pictures,omitempty"`
	Warning      string         `json:"warning,omitempty"`
	Reshares     []jsonReshare  `json:"reshares,omitempty"`
	Retract      bool           `json:"retract,omitzero"`
	Changes      []jsonChange   `json:"changes,omitempty"`
	MailedTo     string         `json:"mailed_to,omitempty"`
}

type jsonReshare struct {
	Date string `json:"date"`
	Goes bool   `json:"goes"`
	Why  string `json:"why"`
}

type jsonChange struct {
	Action string `json:"action"`
	URL    string `json:"url"`
	Part   int    `json:"part"`
}

// Document returns the preview for programs. No list is null.
func (p Preview) Document() Document {
	out := Document{Articles: []jsonArticle{}}
	for _, a := range p.Articles {
		out.Articles = append(out.Articles, jsonArticle{a.Path, a.Title, stamp(a.Date), list(a.Tags), a.URL, a.Note, a.Skipped, a.jsonPosts(), list(a.Problems)})
	}
	if p.forecast != nil && p.forecast.Config.QueueFile != "" {
		out.Queue = []jsonLine{}
	}
	for _, a := range p.Lines {
		out.Queue = append(out.Queue, jsonLine{a.Path, a.Line, a.id, stamp(a.Date), a.Skipped, a.jsonPosts(), list(a.Problems)})
	}
	return out
}

func (a Article) jsonPosts() map[string]jsonPost {
	posts := map[string]jsonPost{}
	for _, c := range a.Copies {
		p := jsonPost{
			Title: c.Post.Title, Body: c.Post.Body, Tags: list(c.Post.Tags), CanonicalURL: c.Post.CanonicalURL, Cover: c.Post.Cover,
			Pictures: c.Post.Pictures, Warning: c.Post.Warning, Retract: c.social.Retract, MailedTo: c.MailedTo,
		}
		for _, reply := range c.Parts[min(1, len(c.Parts)):] {
			p.Replies = append(p.Replies, reply.Body)
		}
		for _, r := range c.Reshares {
			p.Reshares = append(p.Reshares, jsonReshare{stamp(r.At), r.Action == plan.Announce, r.Why})
		}
		for _, change := range c.Changes {
			p.Changes = append(p.Changes, jsonChange{change.Action.String(), change.URL, change.Part})
		}
		posts[c.Account] = p
	}
	return posts
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

func list[T any](items []T) []T { return append([]T{}, items...) }

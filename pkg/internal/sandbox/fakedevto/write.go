package fakedevto

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type text = standin.Optional[string]

type input struct {
	Title        text                          `json:"title"`
	Body         text                          `json:"body_markdown"`
	Description  text                          `json:"description"`
	Canonical    text                          `json:"canonical_url"`
	Cover        text                          `json:"main_image"`
	Series       text                          `json:"series"`
	Disclosure   text                          `json:"ai_disclosure_level"`
	Published    standin.Optional[bool]        `json:"published"`
	PublishedAt  string                        `json:"published_at"`
	Tags         json.RawMessage               `json:"tags"`
	Organization standin.Optional[json.Number] `json:"organization_id"`
}

func readInput(r *standin.Request) (*input, bool) {
	var body struct {
		Article *input `json:"article"`
	}
	ok := r.Decode(&body) && body.Article != nil
	return body.Article, ok
}

// apply takes the JSON's fields, then lets the body's front matter overrule them.
func (a *article) apply(in *input) error {
	in.Title.Apply(&a.title)
	in.Body.Apply(&a.body)
	in.Description.Apply(&a.description)
	in.Canonical.Apply(&a.canonical)
	in.Cover.Apply(&a.cover)
	in.Series.Apply(&a.series)
	in.Disclosure.Apply(&a.disclosure)
	in.Published.Apply(&a.published)
	a.setDate(in.PublishedAt)
	// Anything but an array is dropped, and an update without tags clears them.
	a.tags = nil
	_ = json.Unmarshal(in.Tags, &a.tags)
	return a.applyFrontMatter()
}

func (a *article) setDate(date string) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, date); err == nil && a.wentPublic.IsZero() {
			a.publishedAt = at
		}
	}
}

func (s *Server) create(r *standin.Request, u *user) standin.Answer {
	in, ok := readInput(r)
	if !ok {
		return fail(http.StatusBadRequest, 0)
	}
	if s.Switches.RequireDisclosure && in.Disclosure.Value == "" {
		return refuse(http.StatusUnprocessableEntity, "ai_disclosure_level is required when creating an article.")
	}
	if wait := s.creationWait(u); wait > 0 {
		return fail(http.StatusTooManyRequests, wait)
	}
	a := &article{id: s.lastID + 1, owner: u, created: s.Now}
	if problem := s.revise(a, in); problem != "" {
		return refuse(http.StatusUnprocessableEntity, problem)
	}
	s.lastID = s.Add(a).id
	return standin.JSON(http.StatusCreated, s.full(a)).With("Location", s.Base+a.path())
}

func (s *Server) creationWait(u *user) time.Duration {
	if s.Switches.NoRateLimits {
		return 0
	}
	allowed, period := 9, 30*time.Second
	if u.Account.New {
		allowed, period = 1, 5*time.Minute
	}
	for _, a := range s.Records {
		if a.owner == u && a.published && s.Now.Sub(a.created) < period {
			allowed--
		}
	}
	if allowed < 0 {
		return period
	}
	return 0
}

func (s *Server) update(r *standin.Request, u *user) standin.Answer {
	old := s.Record(r.Args[0])
	if old == nil || old.owner != u {
		return fail(http.StatusNotFound, 0)
	}
	in, ok := readInput(r)
	if !ok {
		return fail(http.StatusBadRequest, 0)
	}
	limit := standin.Limit{Most: 30, Per: 30 * time.Second}
	if left, _ := s.Take(limit, u.Name, 1); left < 0 && !s.Switches.NoRateLimits {
		return fail(http.StatusTooManyRequests, limit.Per)
	}
	a := *old
	if problem := s.revise(&a, in); problem != "" {
		return refuse(http.StatusUnprocessableEntity, problem)
	}
	if old.published && !a.published {
		s.NoteRemoval(old)
	} else if old.live(s.Now) {
		a.edits, a.edited = a.edits+1, s.Now
	}
	*old = a
	return standin.OK(s.full(old))
}

// revise changes a as asked, and returns what is wrong with the result.
func (s *Server) revise(a *article, in *input) string {
	if err := a.apply(in); err != nil {
		return err.Error()
	}
	if in.Organization.Given {
		i := slices.IndexFunc(a.owner.Account.Organizations, func(o Organization) bool {
			return strconv.Itoa(o.ID) == in.Organization.Value.String()
		})
		if i >= 0 {
			a.organization = a.owner.Account.Organizations[i]
		}
	}
	a.title, a.tags = cleanTitle(a.title), s.cleanTags(a.tags)
	if problems := s.validate(a); len(problems) > 0 {
		return sentence(problems)
	}
	s.name(a)
	return ""
}

// cleanTitle keeps words, punctuation, currency signs and emoji.
func cleanTitle(title string) string {
	return strings.Join(strings.FieldsFunc(title, func(r rune) bool {
		emoji := r >= 0x2600 && unicode.In(r, unicode.So, unicode.Sk) || strings.ContainsRune("©®™\u200d", r)
		return !emoji && (r <= ' ' || r > '~') && !unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.P, unicode.Sc)
	}), " ")
}

func (s *Server) cleanTags(given []string) []string {
	var tags []string
	for tag := range strings.SplitSeq(strings.ToLower(strings.Join(given, ",")), ",") {
		tag = strings.TrimSpace(tag)
		if alias, ok := s.Switches.TagAliases[tag]; ok {
			tag = alias
		}
		if tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

func (s *Server) upload(r *standin.Request, _ *user) standin.Answer {
	if !s.Switches.ImageUploads {
		return standin.HTML(http.StatusNotFound)
	}
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	part, err := multipart.NewReader(bytes.NewReader(r.Body), params["boundary"]).NextPart()
	if err != nil || part.FormName() != "image" {
		return refuse(http.StatusUnprocessableEntity, "image is required")
	}
	return standin.JSON(http.StatusCreated, struct {
		URL string `json:"url"`
	}{fmt.Sprintf("%s/uploads/articles/%d", s.Subdomain("media"), s.Serial())})
}

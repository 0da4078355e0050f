package fakewordpress

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type article struct {
	id                                    int
	owner                                 *user
	status, slug, title, content, excerpt string
	tags                                  []int
	cover                                 int
	// date is the one that it shows, which a draft lacks until it is given one.
	created, date, wentPublic time.Time
	edits                     int
}

func (a *article) trash() { a.status, a.slug = "trash", a.slug+"__trashed" }

func (a *article) mayBeEditedBy(u *user) bool {
	return u != nil && (u.Account.Role == Administrator || u == a.owner && (mayPublish(u) || a.status != "publish"))
}

// setStatus gives a post that goes out its slug and date. One that is dated ahead is only scheduled.
func (s *Server) setStatus(a *article, status string) {
	if status != "trash" {
		a.slug = strings.TrimSuffix(a.slug, "__trashed")
	}
	if a.status = status; status != "publish" {
		return
	}
	s.setSlug(a, cmp.Or(a.slug, html.UnescapeString(a.title)))
	if a.date = cmp.Or(a.date, s.Now); a.date.Sub(s.Now) >= time.Minute {
		a.status = "future"
	} else {
		a.wentPublic = cmp.Or(a.wentPublic, s.Now)
	}
}

func (s *Server) setSlug(a *article, wanted string) {
	slug := standin.Slug(wanted)
	for n := 2; slug != "" && slices.ContainsFunc(s.Records, func(other *article) bool { return other.id != a.id && other.slug == slug }); n++ {
		slug = fmt.Sprint(standin.Slug(wanted), "-", n)
	}
	a.slug = slug
}

func (s *Server) publishDue() {
	for _, a := range s.Records {
		if a.status == "future" && !a.date.After(s.Now) {
			a.status, a.wentPublic = "publish", a.date
		}
	}
}

// SetStatus changes a post as its author would in the dashboard. The date may be zero.
func (s *Server) SetStatus(id, status string, date time.Time) {
	defer s.Enter()()
	a := s.Record(id)
	a.date = cmp.Or(date, a.date)
	s.setStatus(a, status)
}

func (s *Server) link(a *article) string {
	if a.status != "publish" && a.status != "private" || s.Switches.PlainPermalinks {
		return fmt.Sprint(s.home(), "/?p=", a.id)
	}
	return s.home() + "/" + a.slug + "/"
}

func (s *Server) view(a *article) standin.Post {
	p := standin.Post{
		Owner: a.owner.Name, ID: fmt.Sprint(a.id), URL: s.link(a), Title: html.UnescapeString(a.title), Body: a.content,
		Public: a.status == "publish", Created: a.created, Published: a.wentPublic, Edits: a.edits,
	}
	for _, id := range a.tags {
		p.Tags = append(p.Tags, html.UnescapeString(s.tags[id-1].Name))
	}
	if cover := s.uploadWithID(a.cover); cover != nil {
		p.Cover = cover.URL
	}
	return p
}

func (s *Server) seed(p standin.Post) *article {
	a := s.Add(&article{id: s.Serial(), owner: s.User(p.Owner), status: "draft", created: p.Created, date: p.Published, wentPublic: p.Published})
	if p.ID != "" {
		a.id = int(standin.Number(p.ID))
	}
	if s.edit(a, p); p.Public {
		s.setStatus(a, "publish")
	}
	return a
}

func (s *Server) edit(a *article, p standin.Post) {
	a.title, a.content, a.tags, a.cover = escapeText(p.Title), p.Body, nil, 0
	for _, name := range p.Tags {
		t, _ := s.tagNamed(escapeText(name))
		a.tags = append(a.tags, t.ID)
	}
	if p.Cover != "" {
		cover := standin.Find(s.uploads, func(u *Upload) bool { return u.URL == p.Cover })
		if cover == nil {
			cover = s.addUpload(p.Cover[strings.LastIndex(p.Cover, "/")+1:], "", nil)
		}
		a.cover = cover.ID
	}
}

var escapeText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

var (
	unsafeTag   = standin.Pattern(`(?i)</?(script|style|iframe|svg|math|input|picture|source|form|embed)\b[^>]*>`)
	shortEntity = standin.Pattern(`&#(\d\d);`)
	dataScheme  = standin.Pattern(`(?i)\b(src|href)="(?:data|javascript):`)
	shortcode   = standin.Pattern(`\[(gallery|caption|audio|video|playlist|embed)\b[^\]]*\]`)
	blockMark   = standin.Pattern(`<!-- /?wp:[^>]*-->`)
)

// filter is what becomes of HTML from a user without unfiltered_html.
func filter(u *user, text string) string {
	if u.Account.Role == Administrator {
		return text
	}
	text = dataScheme().ReplaceAllString(unsafeTag().ReplaceAllString(text, ""), `$1="`)
	return shortEntity().ReplaceAllString(text, "&#0$1;")
}

// render runs shortcodes wherever they are, code included.
func render(text string) string {
	text = shortcode().ReplaceAllString(blockMark().ReplaceAllString(text, ""), "")
	return strings.ReplaceAll(text, " Wordpress", " WordPress")
}

type shownText struct {
	Raw      *string `json:"raw,omitempty"`
	Rendered string  `json:"rendered"`
}

type shown struct {
	ID      int       `json:"id"`
	Date    string    `json:"date_gmt"`
	Slug    string    `json:"slug"`
	Status  string    `json:"status"`
	Link    string    `json:"link"`
	Title   shownText `json:"title"`
	Content shownText `json:"content"`
	Excerpt shownText `json:"excerpt"`
	Author  int       `json:"author"`
	Cover   int       `json:"featured_media"`
	Tags    []int     `json:"tags"`
}

func (s *Server) show(a *article, editing bool) shown {
	text := func(raw string) shownText {
		if editing {
			return shownText{&raw, render(raw)}
		}
		return shownText{nil, render(raw)}
	}
	return shown{
		a.id, cmp.Or(a.date, a.created).UTC().Format(dateLayout), a.slug, a.status, s.link(a),
		text(a.title), text(a.content), text(a.excerpt), a.owner.ID, a.cover, append([]int{}, a.tags...),
	}
}

const dateLayout = "2006-01-02T15:04:05"

package fakemastodon

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type accountJSON struct {
	ID       string `json:"id"`
	Username string `json:"username"`
	Acct     string `json:"acct"`
	URL      string `json:"url"`
}

type statusJSON struct {
	ID         string           `json:"id"`
	URL        string           `json:"url"`
	Created    string           `json:"created_at"`
	Content    string           `json:"content"`
	Visibility string           `json:"visibility"`
	Language   *string          `json:"language"`
	Spoiler    string           `json:"spoiler_text"`
	Sensitive  bool             `json:"sensitive"`
	Account    accountJSON      `json:"account"`
	Reblog     *statusJSON      `json:"reblog"`
	Text       string           `json:"text,omitempty"`
	Mentions   []mention        `json:"mentions"`
	Parent     *string          `json:"in_reply_to_id"`
	Media      []attachmentJSON `json:"media_attachments"`
}

type mention struct {
	URL  string `json:"url"`
	Acct string `json:"acct"`
}

func (s *Server) mentions(text string) []mention {
	names := standin.Filter(entity().FindAllString(text, -1), func(e string) bool { return e[0] == '@' })
	return standin.Map(names, func(name string) mention { return mention{s.Base + "/" + name, name[1:]} })
}

func accountID(u *user) string { return fmt.Sprintf("1090000000%08d", u.ID) }

func (s *Server) accountJSON(u *user) accountJSON {
	return accountJSON{accountID(u), u.Name, u.Name, s.Base + "/@" + u.Name}
}

func (s *Server) statusJSON(st *status) *statusJSON {
	if st == nil {
		return nil
	}
	text := ""
	if s.Switches.Software == Snac {
		text = st.text
	}
	var parent *string
	if st.parent != nil && slices.Contains(s.Records, st.parent) { // A deleted one is forgotten.
		parent = new(st.parent.key())
	}
	return &statusJSON{
		st.key(), s.url(st), st.created.UTC().Format("2006-01-02T15:04:05.000Z"), s.render(st),
		st.visibility, standin.Nullable(st.language), st.spoiler, st.spoiler != "", s.accountJSON(st.owner), s.statusJSON(st.boostOf), text, s.mentions(st.text),
		parent, standin.Map(st.media, s.attachmentJSON),
	}
}

func (st *status) visibleTo(reader *user) bool {
	return st != nil && (st.owner == reader || st.visibility == "public" || st.visibility == "unlisted")
}

func (s *Server) verify(_ *standin.Request, u *user) standin.Answer {
	return standin.OK(s.accountJSON(u))
}

func (s *Server) show(r *standin.Request, reader *user) standin.Answer {
	if st := s.Record(r.Args[0]); st.visibleTo(reader) {
		return standin.OK(s.statusJSON(st))
	}
	return s.missing()
}

func (s *Server) source(r *standin.Request, reader *user) standin.Answer {
	st := s.Record(r.Args[0])
	if s.Switches.NoSource || !st.visibleTo(reader) {
		return s.fail(http.StatusNotFound, 0)
	}
	return standin.OK(struct {
		ID      string `json:"id"`
		Text    string `json:"text"`
		Spoiler string `json:"spoiler_text"`
	}{r.Args[0], st.text, st.spoiler})
}

// snacWindow is how many of an account's latest entries snac looks at.
const snacWindow = 256

func (s *Server) list(r *standin.Request, reader *user) standin.Answer {
	owner := standin.Find(s.Users, func(u *user) bool { return accountID(u) == r.Args[0] })
	if owner == nil {
		return s.fail(http.StatusNotFound, 0)
	}
	all := standin.Filter(s.Records, func(st *status) bool { return st.owner == owner })
	slices.SortFunc(all, func(a, b *status) int { return cmp.Compare(b.id, a.id) })
	if s.Switches.Software == Snac {
		public := standin.Filter(all, func(st *status) bool { return st.visibleTo(nil) })
		own := standin.Filter(standin.Window(public, 0, snacWindow), func(st *status) bool { return !st.isBoost() })
		return standin.OK(standin.Map(own, s.statusJSON))
	}
	id := func(name string) int64 {
		n, _ := strconv.ParseInt(r.Query.Get(name), 10, 64)
		return n
	}
	above, below := max(id("since_id"), id("min_id")), cmp.Or(id("max_id"), math.MaxInt64)
	noBoosts, _ := strconv.ParseBool(r.Query.Get("exclude_reblogs"))
	found := standin.Filter(all, func(st *status) bool {
		return st.visibleTo(reader) && above < st.id && st.id < below && (!noBoosts || !st.isBoost())
	})

	size, from := r.Size("limit", 20, cmp.Or(s.Switches.ShortPages, 40)), 0
	if r.Query.Has("min_id") {
		from = max(len(found)-size, 0)
	}
	page := standin.Map(standin.Window(found, from, size), s.statusJSON)
	var links []string
	if len(page) == size {
		links = append(links, s.Link(r, "next", "max_id", page[size-1].ID, "min_id"))
	}
	if len(page) > 0 {
		return standin.OK(page).With("Link", strings.Join(append(links, s.Link(r, "prev", "min_id", page[0].ID, "max_id")), ", "))
	}
	return standin.OK(page)
}

func (s *Server) instance(r *standin.Request, _ *user) standin.Answer {
	var out struct {
		MaxTootChars  int `json:"max_toot_chars,omitempty"`
		Configuration struct {
			Statuses struct {
				MaxCharacters int `json:"max_characters"`
				PerURL        int `json:"characters_reserved_per_url"`
				MaxMedia      int `json:"max_media_attachments"`
			} `json:"statuses"`
			Media struct {
				Bytes  int `json:"image_size_limit"`
				Pixels int `json:"image_matrix_limit"`
				Alt    int `json:"description_limit,omitempty"`
			} `json:"media_attachments"`
		} `json:"configuration,omitzero"`
		Version string `json:"version"`
	}
	out.Version = [...]string{"4.6.6", "0.20.0", "2.7.2 (compatible; Pleroma 2.7.0)", "4.0.0 (not true; really snac/2.75)"}[s.Switches.Software]
	switch pleroma := s.Switches.Software == Pleroma; {
	case r.Path == "/api/v2/instance" && (pleroma || s.Switches.Software == Snac || s.Switches.NoV2Instance):
		return standin.HTML(http.StatusNotFound)
	case pleroma:
		out.MaxTootChars = s.maxCharacters()
		return standin.OK(out)
	case s.Switches.Software == Snac:
		out.Configuration.Statuses.MaxCharacters, out.Configuration.Statuses.PerURL = s.maxCharacters(), 32
	default:
		out.Configuration.Statuses.MaxCharacters, out.Configuration.Statuses.PerURL = s.maxCharacters(), urlLength
		out.Configuration.Media.Alt = maxAlt
	}
	out.Configuration.Statuses.MaxMedia, out.Configuration.Media.Bytes, out.Configuration.Media.Pixels = maxMedia, s.maxBytes(), maxPixels
	return standin.OK(out)
}

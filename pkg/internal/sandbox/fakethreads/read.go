package fakethreads

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A node is an object's fields by name, for a request to choose from.
type node map[string]string

// only keeps the id and the fields asked for, less any that are empty. It returns
// nil and the reason if the node does not have one of them.
func (n node) only(fields string) (chosen node, refusal standin.Answer) {
	chosen = node{"id": n["id"]}
	for _, name := range strings.FieldsFunc(fields, func(r rune) bool { return r == ',' }) {
		value, ok := n[name]
		if !ok {
			return nil, refuse(100, 0, "Tried accessing nonexisting field ("+name+")")
		}
		if value != "" {
			chosen[name] = value
		}
	}
	return chosen, refusal
}

func (s *Server) postNode(p *post) node {
	n := node{
		"id": p.id, "text": p.text, "timestamp": p.created.UTC().Format("2006-01-02T15:04:05-0700"), "media_type": "TEXT_POST",
		"permalink": permalink(p), "link_attachment_url": p.link, "topic_tag": p.topic, "username": p.owner.Name,
	}
	if s.Switches.NoPermalinks {
		n["permalink"] = ""
	}
	return n
}

func (s *Server) findNode(c call) node {
	id := c.Args[0]
	if c.namesUser() {
		return node{"id": userID(c.user), "username": c.user.Name, "name": c.user.Name}
	}
	if p := s.Record(id); p != nil && !p.deleted && p.owner == c.user {
		return s.postNode(p)
	}
	found := s.findContainer(id, c.user)
	if found == nil {
		return nil
	}
	n := node{"id": id, "status": s.status(found), "error_message": ""}
	if n["status"] == "ERROR" {
		n["error_message"] = "UNKNOWN"
	}
	return n
}

func (s *Server) read(c call) standin.Answer {
	n := s.findNode(c)
	if n == nil {
		return noSuchObject(c.Args[0])
	}
	chosen, refusal := n.only(c.params.Get("fields"))
	if chosen == nil {
		return refusal
	}
	return standin.OK(chosen)
}

type pageJSON struct {
	Data   []node `json:"data"`
	Paging struct {
		Cursors struct {
			Before string `json:"before"`
			After  string `json:"after"`
		} `json:"cursors"`
		Next string `json:"next,omitempty"`
	} `json:"paging,omitzero"`
}

const earliestSince = 1688540400

// list gives cursors even on the last page, and a next link that holds the token.
func (s *Server) list(c call) standin.Answer {
	since, _ := strconv.ParseInt(cmp.Or(c.params.Get("since"), strconv.Itoa(earliestSince)), 10, 64)
	until, _ := strconv.ParseInt(c.params.Get("until"), 10, 64)
	if since < earliestSince || until > s.Now.Unix() || c.params.Has("before") && c.params.Has("after") {
		return fail(http.StatusBadRequest, 0)
	}
	found := standin.Filter(s.Records, func(p *post) bool {
		return p.owner == c.user && !p.deleted && !s.Now.Before(p.listed) && p.created.Unix() >= since && (until <= 0 || p.created.Unix() <= until)
	})
	slices.SortStableFunc(found, func(a, b *post) int { return a.created.Compare(b.created) })
	slices.Reverse(found)
	from := 1 + slices.IndexFunc(found, func(p *post) bool { return cursor(p) == c.params.Get("after") })

	page := pageJSON{Data: []node{}}
	cursors := &page.Paging.Cursors
	for _, p := range standin.Window(found, from, c.Size("limit", min(25, s.Switches.MaxPage), s.Switches.MaxPage)) {
		chosen, refusal := s.postNode(p).only(c.params.Get("fields"))
		if chosen == nil {
			return refusal
		}
		page.Data, cursors.Before, cursors.After = append(page.Data, chosen), cmp.Or(cursors.Before, cursor(p)), cursor(p)
	}
	if from+len(page.Data) < len(found) {
		query := maps.Clone(c.params)
		query.Set("after", cursors.After)
		query.Set("access_token", c.token.Secret)
		page.Paging.Next = s.Base + c.Path + "?" + query.Encode()
	}
	return standin.OK(page)
}

func cursor(p *post) string { return "QVFI" + p.id }

func (s *Server) quota(c call) standin.Answer {
	if strings.Contains(c.params.Get("fields"), "delete") {
		return standin.Text(http.StatusInternalServerError, "text/plain", "")
	}
	type config struct {
		Total    int `json:"quota_total"`
		Duration int `json:"quota_duration"`
	}
	type usage struct {
		Used   int    `json:"quota_usage"`
		Config config `json:"config"`
	}
	return standin.OK(struct {
		Data []usage `json:"data"`
	}{[]usage{{s.quotaUsed(c.user), config{s.Switches.Quota, standin.Seconds(day)}}}})
}

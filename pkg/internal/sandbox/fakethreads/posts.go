package fakethreads

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type content struct {
	owner             *user
	text, link, topic string
	parent            string
	pictures          []standin.Picture
}

type container struct {
	content
	id             string
	created, ready time.Time
	failed, lost   bool
	// item marks a part of a carousel, which cannot be published by itself.
	item bool
	post *post
}

type post struct {
	content
	id      string
	created time.Time
	listed  time.Time
	deleted bool
	// removed is when a request deleted it.
	removed time.Time
}

type idJSON struct {
	ID string `json:"id"`
}

func (s *Server) newID(prefix int) string { return fmt.Sprintf("%d%015d", prefix, s.Serial()) }

// length counts an emoji as its bytes, and anything else by code point.
func length(text string) (n int) {
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if strings.ContainsFunc(cluster, func(r rune) bool { return r == '\ufe0f' || r >= 0x2300 && unicode.Is(unicode.So, r) }) {
			n += len(cluster)
		} else {
			n += utf8.RuneCountInString(cluster)
		}
	}
	return n
}

func (c content) problem() string {
	links := standin.Links(c.text + " " + c.link)
	slices.Sort(links)
	switch {
	case strings.TrimSpace(c.text) == "" && c.pictures == nil:
		return "The parameter text is required"
	case length(c.text) > 500:
		return "Param text must be at most 500 characters long."
	case len(slices.Compact(links)) > 5:
		return "THREADS_API__LINK_LIMIT_EXCEEDED"
	case c.link != "" && c.pictures != nil:
		return "Param link_attachment is only for text posts"
	case c.link != "" && !standin.IsWebURL(c.link):
		return "Param link_attachment is not a valid URL"
	case utf8.RuneCountInString(c.topic) > 50 || strings.ContainsAny(c.topic, ".&\t\n"):
		return "Param topic_tag is not valid"
	}
	return ""
}

func (s *Server) createContainer(c call) standin.Answer {
	pictures, refusal, ok := s.pictures(c)
	in := content{c.user, c.params.Get("text"), c.params.Get("link_attachment"), c.params.Get("topic_tag"), c.params.Get("reply_to_id"), pictures}
	switch problem := in.problem(); {
	case !ok:
		return refusal
	case in.parent != "" && c.user.Account.NoManageReplies:
		return denied()
	case in.parent != "" && s.live(in.parent, c.user) == nil:
		return mediaNotFound()
	case problem != "":
		return refuse(100, 0, problem)
	case c.params.Get("auto_publish_text") == "true":
		return standin.OK(idJSON{s.addPost(in).id})
	}
	made := &container{
		content: in, id: s.newID(17), created: s.Now, ready: s.Now.Add(s.Switches.Processing),
		failed: s.Switches.FailContainers, lost: s.Switches.LoseContainers, item: c.params.Get("is_carousel_item") == "true",
	}
	s.containers = append(s.containers, made)
	return standin.OK(idJSON{made.id})
}

func (s *Server) findContainer(id string, owner *user) *container {
	forget := s.Switches.ForgetAfter
	return standin.Find(s.containers, func(c *container) bool {
		return c.id == id && c.owner == owner && (forget == 0 || s.Now.Sub(c.created) < forget)
	})
}

func (s *Server) status(c *container) string {
	switch {
	case c.post != nil && s.Now.Sub(c.post.created) >= s.Switches.StatusLag:
		return "PUBLISHED"
	case s.Now.Before(c.ready):
		return "IN_PROGRESS"
	case c.failed:
		return "ERROR"
	case c.post == nil && s.Now.Sub(c.created) >= day:
		return "EXPIRED"
	}
	return "FINISHED"
}

func (s *Server) publish(c call) standin.Answer {
	from := s.findContainer(c.params.Get("creation_id"), c.user)
	switch {
	case from == nil || from.lost || from.item || s.Now.Sub(from.ready) < s.Switches.NotFoundFor,
		from.post == nil && s.status(from) != "FINISHED":
		return mediaNotFound()
	case from.post != nil && s.Switches.Republish == RepublishSameID:
		return standin.OK(idJSON{from.post.id})
	case from.post != nil && s.Switches.Republish == RepublishFails:
		return refuse(100, 0, "The media has already been published")
	case from.parent == "" && s.quotaUsed(c.user) >= s.Switches.Quota:
		return refuse(4, 0, "The publishing limit has been reached")
	}
	made := s.addPost(from.content)
	from.post = cmp.Or(from.post, made)
	return standin.OK(idJSON{made.id})
}

func (s *Server) addPost(c content) *post {
	return s.Add(&post{content: c, id: s.newID(18), created: s.Now, listed: s.Now.Add(s.Switches.ListingLag)})
}

func (s *Server) quotaUsed(u *user) int {
	return len(standin.Filter(s.Records, func(p *post) bool { return p.owner == u && p.parent == "" && s.Now.Sub(p.created) < day }))
}

func permalink(p *post) string { return "https://www.threads.com/@" + p.owner.Name + "/post/D" + p.id }

// view gives the link attachment as Canonical, and the topic as a tag.
func view(p *post) standin.Post {
	out := standin.Post{
		Owner: p.owner.Name, ID: p.id, URL: permalink(p), Body: p.text, Canonical: p.link,
		Public: true, Created: p.created, Published: p.created, Parent: p.parent, Pictures: p.pictures,
	}
	if p.topic != "" {
		out.Tags = []string{p.topic}
	}
	return out
}

func (s *Server) seed(p standin.Post) *post {
	return s.Add(&post{
		content: content{s.User(p.Owner), p.Body, p.Canonical, strings.Join(p.Tags, " "), p.Parent, p.Pictures},
		id:      cmp.Or(p.ID, s.newID(18)), created: p.Created,
	})
}

// A node is an object's fields by name, for a request to choose from. Each is
// a string, or a reference to another object.
type node map[string]any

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
	if n["replied_to"] = ""; p.parent != "" {
		n["replied_to"] = idJSON{p.parent}
	}
	if len(p.pictures) == 1 {
		n["media_type"] = "IMAGE"
	} else if len(p.pictures) > 1 {
		n["media_type"] = "CAROUSEL_ALBUM"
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
	if p := s.live(id, c.user); p != nil {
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
// Replies are a list apart.
func (s *Server) list(c call) standin.Answer {
	replies := strings.HasSuffix(c.Path, "/replies")
	if replies && c.user.Account.NoReadReplies {
		return denied()
	}
	since, _ := strconv.ParseInt(cmp.Or(c.params.Get("since"), strconv.Itoa(earliestSince)), 10, 64)
	until, _ := strconv.ParseInt(c.params.Get("until"), 10, 64)
	if since < earliestSince || until > s.Now.Unix() || c.params.Has("before") && c.params.Has("after") {
		return fail(http.StatusBadRequest, 0)
	}
	found := standin.Filter(s.Records, func(p *post) bool {
		return p.owner == c.user && !p.deleted && (p.parent != "") == replies && !s.Now.Before(p.listed) && p.created.Unix() >= since && (until <= 0 || p.created.Unix() <= until)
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

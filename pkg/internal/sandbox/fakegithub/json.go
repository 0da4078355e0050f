package fakegithub

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type userJSON struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

func login(name string) userJSON {
	if strings.HasSuffix(name, "[bot]") {
		return userJSON{name, "Bot"}
	}
	return userJSON{name, "User"}
}

type labelJSON struct {
	Name string `json:"name"`
}

type refJSON struct {
	Ref   string `json:"ref"`
	Label string `json:"label"`
}

type linkJSON struct {
	URL string `json:"html_url"`
}

// textJSON is what issues and comments share.
type textJSON struct {
	ID          int64     `json:"id"`
	URL         string    `json:"html_url"`
	User        userJSON  `json:"user"`
	Association string    `json:"author_association"`
	Body        *string   `json:"body"`
	Created     time.Time `json:"created_at"`
	Updated     time.Time `json:"updated_at"`
}

type issueJSON struct {
	textJSON
	Number      int         `json:"number"`
	Title       string      `json:"title"`
	State       string      `json:"state"`
	StateReason *string     `json:"state_reason"`
	Labels      []labelJSON `json:"labels"`
	Comments    int         `json:"comments"`
	PullRequest *linkJSON   `json:"pull_request,omitempty"`
	Head        *refJSON    `json:"head,omitempty"`
	Base        *refJSON    `json:"base,omitempty"`
}

func toSecond(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

func (i *Issue) state() string {
	if i.Closed {
		return "closed"
	}
	return "open"
}

func (s *Server) issueJSON(i *Issue) issueJSON {
	out := issueJSON{
		textJSON: textJSON{
			int64(i.Number) + 3_000_000_000, fmt.Sprintf("%s/issues/%d", s.home(), i.Number),
			login(i.Author), s.association(i.Author), standin.Nullable(i.Body), toSecond(i.Created), toSecond(i.Updated),
		},
		Number: i.Number, Title: i.Title, State: i.state(), StateReason: standin.Nullable(i.StateReason),
		Labels: standin.Map(i.Labels, func(name string) labelJSON { return labelJSON{name} }), Comments: len(s.commentsOn(i.Number)),
	}
	if i.isPull() {
		out.URL = fmt.Sprintf("%s/pull/%d", s.home(), i.Number)
		out.PullRequest = &linkJSON{out.URL}
		out.Head, out.Base = &refJSON{i.Head, s.label(i.Head)}, &refJSON{i.Base, s.label(i.Base)}
	}
	return out
}

// label names a branch as "owner:branch".
func (s *Server) label(branch string) string {
	owner, _, _ := strings.Cut(s.Switches.Repo, "/")
	return owner + ":" + branch
}

func (s *Server) commentJSON(c Comment) textJSON {
	url := fmt.Sprintf("%s/issues/%d#issuecomment-%d", s.home(), c.Issue, c.ID)
	return textJSON{c.ID, url, login(c.Author), s.association(c.Author), &c.Body, toSecond(c.Created), toSecond(c.Updated)}
}

// paginate answers with one page of items, and a Link header if more follow.
func paginate[T, J any](s *Server, c call, items []T, encode func(T) J) standin.Answer {
	page := c.Page(30, 100)
	answer := standin.OK(standin.Map(standin.OnPage(items, page), encode))
	last := (len(items) + page.Size - 1) / page.Size
	if page.Number >= last {
		return answer
	}
	link := func(rel string, number int) string { return s.Link(c.Request, rel, "page", strconv.Itoa(number)) }
	return answer.With("Link", link("next", page.Number+1)+", "+link("last", last))
}

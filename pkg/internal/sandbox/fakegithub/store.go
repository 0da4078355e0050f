package fakegithub

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// An Issue is an issue or, if it has a Head, a pull request.
type Issue struct {
	Number              int
	Author, Title, Body string
	Labels              []string
	Closed, Locked      bool
	// Gone is what asking for it answers once it is deleted (410) or transferred (301).
	Gone             int
	StateReason      string
	Head, Base       string
	Created, Updated time.Time
	// Files are what a pull request changes.
	Files []File
	// Edits counts the API's changes to it.
	Edits int
}

// A File is one line of a pull request's list of files.
type File struct {
	Path string `json:"filename"`
	// Status is "added", "removed", "renamed" or, if empty, "modified".
	Status string `json:"status"`
}

// A Comment is on the issue or pull request of that number.
type Comment struct {
	ID               int64
	Issue            int
	Author, Body     string
	Created, Updated time.Time
}

func (i *Issue) isPull() bool { return i.Head != "" }

// Issues lists the issues, open and closed, oldest first.
func (s *Server) Issues() []Issue { return s.snapshot(false) }

// Pulls lists the pull requests, open and closed, oldest first.
func (s *Server) Pulls() []Issue { return s.snapshot(true) }

func (s *Server) snapshot(pulls bool) (all []Issue) {
	defer s.Enter()()
	for _, issue := range s.issues {
		if copied := *issue; issue.isPull() == pulls {
			copied.Labels = slices.Clone(issue.Labels)
			all = append(all, copied)
		}
	}
	return all
}

// Comments lists the comments on an issue or pull request, oldest first.
func (s *Server) Comments(number int) []Comment {
	defer s.Enter()()
	return s.commentsOn(number)
}

func (s *Server) commentsOn(number int) []Comment {
	return standin.Filter(s.comments, func(c Comment) bool { return c.Issue == number })
}

// SetRole gives a user that role, and first an account if they have none.
func (s *Server) SetRole(name string, role Role) {
	defer s.Enter()()
	u := s.userNamed(name)
	if u == nil {
		u = s.NewUser(name).User
	}
	u.Account.Role = role
}

// Seed opens an issue or a pull request, and returns it with its number.
func (s *Server) Seed(issue Issue) Issue {
	defer s.Enter()()
	issue.Author = s.User(issue.Author).Name
	return *s.open(issue)
}

// Edit changes an issue or a pull request as a person would: closes it, say.
func (s *Server) Edit(number int, change func(*Issue)) {
	defer s.Enter()()
	change(s.issues[number-1])
	s.issues[number-1].Updated = s.Now
}

// AddComment comments as the named user.
func (s *Server) AddComment(number int, author, body string) Comment {
	defer s.Enter()()
	return s.comment(s.issues[number-1], s.User(author), body)
}

func (s *Server) open(issue Issue) *Issue {
	issue.Number, issue.Created, issue.Updated = len(s.issues)+1, s.Now, s.Now
	s.issues = append(s.issues, &issue)
	return &issue
}

func (s *Server) comment(on *Issue, author *user, body string) Comment {
	// Real ids have outgrown 32 bits.
	c := Comment{ID: 5_000_000_001 + int64(len(s.comments)), Issue: on.Number, Author: author.Name, Body: body, Created: s.Now, Updated: s.Now}
	s.comments, on.Updated = append(s.comments, c), s.Now
	return c
}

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
	Name        string `json:"name"`
	Description string `json:"description"`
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
	Locked      bool        `json:"locked"`
	StateReason *string     `json:"state_reason"`
	Labels      []labelJSON `json:"labels"`
	Comments    int         `json:"comments"`
	PullRequest *linkJSON   `json:"pull_request,omitempty"`
	Head        *refJSON    `json:"head,omitempty"`
	Base        *refJSON    `json:"base,omitempty"`
}

func toSecond(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// State is "open" or "closed".
func (i *Issue) State() string {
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
		Number: i.Number, Title: i.Title, State: i.State(), Locked: i.Locked, StateReason: standin.Nullable(i.StateReason),
		Labels: standin.Map(i.Labels, func(name string) labelJSON { return labelJSON{name, s.labels[name]} }), Comments: len(s.commentsOn(i.Number)),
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

package fakegithub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	maxBody  = 65_536
	maxTitle = 256
	maxFiles = 3000
)

type input struct {
	Title, Body, State standin.Optional[string]
	StateReason        string `json:"state_reason"`
	Labels             standin.Optional[[]string]
	Head, Base         string
}

// read decodes a write's body; refusal has a Status if it is not acceptable.
func (c call) read() (in input, refusal standin.Answer) {
	switch {
	case json.Unmarshal(c.Body, &in) != nil:
		refusal = fail(http.StatusBadRequest, 0)
	case utf8.RuneCountInString(in.Body.Value) > maxBody:
		refusal = invalid("body", "body is too long (maximum is 65536 characters)")
	case utf8.RuneCountInString(in.Title.Value) > maxTitle:
		refusal = invalid("title", "title is too long (maximum is 256 characters)")
	case in.State.Given && in.State.Value != "open" && in.State.Value != "closed":
		refusal = invalid("state", "state must be open or closed")
	}
	return in, refusal
}

func (c call) since(updated time.Time) bool {
	since, _ := time.Parse(time.RFC3339, c.Query.Get("since"))
	return !updated.Before(since)
}

type issueHandler func(*Server, call, *Issue) standin.Answer

func onIssue(handle issueHandler) func(*Server, call) standin.Answer {
	return func(s *Server, c call) standin.Answer {
		number, _ := strconv.Atoi(c.Args[0])
		switch {
		case number < 1 || number > len(s.issues):
			return fail(http.StatusNotFound, 0)
		case s.Switches.NoIssues && !s.issues[number-1].isPull():
			return fail(http.StatusGone, 0)
		case s.issues[number-1].Gone != 0:
			return refuse(s.issues[number-1].Gone, "This issue is no longer here")
		}
		return handle(s, c, s.issues[number-1])
	}
}

func onPull(handle issueHandler) func(*Server, call) standin.Answer {
	return onIssue(func(s *Server, c call, i *Issue) standin.Answer {
		if !i.isPull() {
			return fail(http.StatusNotFound, 0)
		}
		return handle(s, c, i)
	})
}

func (s *Server) listIssues(c call) standin.Answer {
	creator := c.Query.Get("creator")
	return s.list(c, func(i *Issue) bool {
		for want := range strings.SplitSeq(c.Query.Get("labels"), ",") {
			if want != "" && !slices.ContainsFunc(i.Labels, func(l string) bool { return strings.EqualFold(l, want) }) {
				return false
			}
		}
		return (i.isPull() || !s.Switches.NoIssues) && (creator == "" || strings.EqualFold(creator, i.Author)) && c.since(i.Updated)
	})
}

// listPulls ignores a head that does not name its owner, as GitHub does.
func (s *Server) listPulls(c call) standin.Answer {
	head, base := c.Query.Get("head"), c.Query.Get("base")
	return s.list(c, func(i *Issue) bool {
		return i.isPull() && (!strings.Contains(head, ":") || head == s.label(i.Head)) && (base == "" || base == i.Base)
	})
}

func (s *Server) list(c call, keep func(*Issue) bool) standin.Answer {
	state := cmp.Or(c.Query.Get("state"), "open")
	found := standin.Filter(s.issues, func(i *Issue) bool { return i.Gone == 0 && (state == "all" || state == i.State()) && keep(i) })
	switch c.Query.Get("sort") {
	case "updated":
		slices.SortStableFunc(found, func(a, b *Issue) int { return a.Updated.Compare(b.Updated) })
	case "comments":
		slices.SortStableFunc(found, func(a, b *Issue) int { return len(s.commentsOn(a.Number)) - len(s.commentsOn(b.Number)) })
	}
	if c.Query.Get("direction") != "asc" {
		slices.Reverse(found)
	}
	return paginate(s, c, found, s.issueJSON)
}

// listFiles stops at maxFiles without a word.
func (s *Server) listFiles(c call, i *Issue) standin.Answer {
	return paginate(s, c, standin.Window(i.Files, 0, maxFiles), func(f File) File {
		return File{f.Path, cmp.Or(f.Status, "modified")}
	})
}

func (s *Server) getIssue(_ call, i *Issue) standin.Answer { return standin.OK(s.issueJSON(i)) }

func (s *Server) createIssue(c call) standin.Answer {
	in, refusal := c.read()
	switch {
	case s.Switches.NoIssues:
		return fail(http.StatusGone, 0)
	case refusal.Status != 0:
		return refusal
	}
	return s.create(c, in, Issue{})
}

func (s *Server) createPull(c call) standin.Answer {
	in, refusal := c.read()
	head := strings.TrimPrefix(in.Head, s.label(""))
	switch {
	case refusal.Status != 0:
		return refusal
	case c.user.Name == Bot && s.Switches.NoActionsPulls:
		return refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case head == "" || in.Base == "" || head == in.Base:
		return invalid("head", "No commits between "+in.Base+" and "+head)
	case slices.ContainsFunc(s.issues, func(i *Issue) bool { return !i.Closed && i.Head == head && i.Base == in.Base }):
		return invalid("", "A pull request already exists for "+s.label(head)+".")
	}
	return s.create(c, in, Issue{Head: head, Base: in.Base})
}

func (s *Server) create(c call, in input, i Issue) standin.Answer {
	if strings.TrimSpace(in.Title.Value) == "" {
		return invalid("title", "title can't be blank")
	}
	i.Author = c.user.Name
	s.apply(c, in, &i)
	return standin.JSON(http.StatusCreated, s.issueJSON(s.open(i)))
}

func (s *Server) apply(c call, in input, i *Issue) {
	in.Title.Apply(&i.Title)
	in.Body.Apply(&i.Body)
	if s.role(c.user) >= Write { // Anyone else's labels are dropped without a word.
		in.Labels.Apply(&i.Labels)
		for _, name := range i.Labels {
			s.labels[name] += "" // A label that is new is made.
		}
	}
}

func (s *Server) editIssue(c call, i *Issue) standin.Answer {
	in, refusal := c.read()
	switch {
	case refusal.Status != 0:
		return refusal
	case i.Author != c.user.Name && s.role(c.user) < Triage:
		return fail(http.StatusForbidden, 0)
	}
	s.apply(c, in, i)
	if in.State.Given && in.State.Value != i.State() {
		i.Closed, i.StateReason = !i.Closed, "reopened"
		if i.Closed {
			i.StateReason = cmp.Or(in.StateReason, "completed")
		}
	}
	i.Updated, i.Edits = s.Now, i.Edits+1
	return s.getIssue(c, i)
}

func (s *Server) unlock(c call, i *Issue) standin.Answer {
	if s.role(c.user) < Write {
		return fail(http.StatusForbidden, 0)
	}
	i.Locked = false
	return standin.Answer{Status: http.StatusNoContent}
}

func (s *Server) listComments(c call, i *Issue) standin.Answer {
	found := slices.DeleteFunc(s.commentsOn(i.Number), func(m Comment) bool { return !c.since(m.Updated) })
	return paginate(s, c, found, s.commentJSON)
}

func (c call) readComment() (body string, refusal standin.Answer) {
	in, refusal := c.read()
	if refusal.Status == 0 && strings.TrimSpace(in.Body.Value) == "" {
		refusal = invalid("body", "Body cannot be blank")
	}
	return in.Body.Value, refusal
}

func (s *Server) createComment(c call, i *Issue) standin.Answer {
	body, refusal := c.readComment()
	switch {
	case refusal.Status != 0:
		return refusal
	case i.Locked && (c.user.Name == Bot || s.role(c.user) < Write):
		return refuse(http.StatusForbidden, "Unable to create comment because issue is locked.")
	}
	return standin.JSON(http.StatusCreated, s.commentJSON(s.comment(i, c.user, body)))
}

func (s *Server) editComment(c call) standin.Answer {
	i := slices.IndexFunc(s.comments, func(m Comment) bool { return strconv.FormatInt(m.ID, 10) == c.Args[0] })
	body, refusal := c.readComment()
	switch {
	case i < 0:
		return fail(http.StatusNotFound, 0)
	case s.comments[i].Author != c.user.Name && s.role(c.user) < Write:
		return fail(http.StatusForbidden, 0)
	case refusal.Status != 0:
		return refusal
	}
	s.comments[i].Body, s.comments[i].Updated = body, s.Now
	return standin.OK(s.commentJSON(s.comments[i]))
}

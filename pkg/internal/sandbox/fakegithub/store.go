package fakegithub

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// An Issue is an issue or, if it has a Head, a pull request.
type Issue struct {
	Number              int
	Author, Title, Body string
	Labels              []string
	Closed              bool
	StateReason         string
	Head, Base          string
	Created, Updated    time.Time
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

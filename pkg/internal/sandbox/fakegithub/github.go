// Package fakegithub stands in for GitHub's REST API, for one repository. It
// answers at the root of its address and, as an Enterprise server does, under
// /api/v3. Git itself is package gittest's business, so every branch exists.
package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	// Repo is the repository's name until a switch changes it.
	Repo = "writer/blog"
	// Bot is the user that a workflow acts as.
	Bot = "github-actions[bot]"
	// Token is the workflow's token, which belongs to Bot.
	Token = "ghs_sandbox2x1token"
	// OwnerToken is the personal token of the default user, an admin.
	OwnerToken = "ghs_sandbox1x1token"
)

// Switches are the repository's settings.
type Switches struct {
	Repo          string
	DefaultBranch string // "main" at first
	Private       bool
	NoIssues      bool
	Protected     []string // branch names
	// ReadOnly takes write access from Token, as on a pull request from a fork.
	ReadOnly bool
	// NoActionsPulls stops Token from opening pull requests.
	NoActionsPulls bool
	Releases       []Release
}

// A Role is a user's standing in the repository.
type Role int

// The roles, each including those before it.
const (
	Outsider Role = iota
	Read
	Triage
	Write
	Maintain
	Admin
)

// Account holds one user's switches.
type Account struct{ Role Role }

type user = standin.User[Account]

// A Server is GitHub.
type Server struct {
	standin.Core[Switches, Account]
	issues   []*Issue
	comments []Comment
	// labels holds each label's description.
	labels map[string]string
}

// New returns a public repository with no issues.
func New(c clock.Clock, url string) *Server {
	s := &Server{labels: map[string]string{}}
	s.Switches = Switches{Repo: Repo, DefaultBranch: "main"}
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: describe, Fail: fail,
		Secret: standin.Secrets("ghs_sandbox%dx%dtoken"),
	})
	s.AddUser(Bot)
	s.User(standin.DefaultUser).Account.Role, s.User(Bot).Account.Role = Admin, Write
	return s
}

// A call is a request to the repository, with its owner and name taken off Args.
type call struct {
	*standin.Request
	user *user
}

var routes = standin.Routes[func(*Server, call) standin.Answer]{
	{Pattern: "GET /repos/*/*", Handle: (*Server).repository},
	{Pattern: "GET /repos/*/*/branches/**", Handle: (*Server).branch},
	{Pattern: "GET /repos/*/*/collaborators/*/permission", Handle: (*Server).permission},
	{Pattern: "GET /repos/*/*/issues", Handle: (*Server).listIssues},
	{Pattern: "POST /repos/*/*/issues", Handle: (*Server).createIssue},
	{Pattern: "PATCH /repos/*/*/issues/comments/*", Handle: (*Server).editComment},
	{Pattern: "GET /repos/*/*/issues/*", Handle: onIssue((*Server).getIssue)},
	{Pattern: "PATCH /repos/*/*/issues/*", Handle: onIssue((*Server).editIssue)},
	{Pattern: "GET /repos/*/*/issues/*/comments", Handle: onIssue((*Server).listComments)},
	{Pattern: "POST /repos/*/*/issues/*/comments", Handle: onIssue((*Server).createComment)},
	{Pattern: "DELETE /repos/*/*/issues/*/lock", Handle: onIssue((*Server).unlock)},
	{Pattern: "POST /repos/*/*/labels", Handle: (*Server).createLabel},
	{Pattern: "GET /repos/*/*/labels/*", Handle: (*Server).getLabel},
	{Pattern: "GET /repos/*/*/releases/tags/**", Handle: (*Server).releaseByTag},
	{Pattern: "GET /repos/*/*/pulls", Handle: (*Server).listPulls},
	{Pattern: "POST /repos/*/*/pulls", Handle: (*Server).createPull},
	{Pattern: "GET /repos/*/*/pulls/*", Handle: onPull((*Server).getIssue)},
	{Pattern: "GET /repos/*/*/pulls/*/files", Handle: onPull((*Server).listFiles)},
	{Pattern: "PATCH /repos/*/*/pulls/*", Handle: onPull((*Server).editIssue)},
}

func describe(r *standin.Request) standin.Call {
	return routes.Describe(r, strings.TrimPrefix(r.Path, "/api/v3"))
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	c := call{r, &user{}}
	if _, token, given := strings.Cut(r.Header.Get("Authorization"), " "); given || r.Method != http.MethodGet {
		if c.user = s.Holder(token); c.user == nil {
			return fail(http.StatusUnauthorized, 0)
		}
	}
	route, ok := routes.Match(r, strings.TrimPrefix(r.Path, "/api/v3"))
	switch {
	case !ok || !strings.EqualFold(r.Args[0]+"/"+r.Args[1], s.Switches.Repo) || s.Switches.Private && s.role(c.user) == Outsider:
		return fail(http.StatusNotFound, 0)
	case r.Method != http.MethodGet && c.user.Name == Bot && s.Switches.ReadOnly:
		return fail(http.StatusForbidden, 0)
	}
	r.Args = r.Args[2:]
	return route.Handle(s, c)
}

func (s *Server) role(u *user) Role {
	if u.Name == Bot && s.Switches.ReadOnly {
		return Read
	}
	return u.Account.Role
}

func (s *Server) userNamed(name string) *user {
	return standin.Find(s.Users, func(u *user) bool { return strings.EqualFold(u.Name, name) })
}

// association is NONE for a bot, and COLLABORATOR even for one who may only read.
func (s *Server) association(name string) string {
	switch owner, _, _ := strings.Cut(s.Switches.Repo, "/"); {
	case name == owner:
		return "OWNER"
	case login(name).Type == "Bot" || s.User(name).Account.Role == Outsider:
		return "NONE"
	}
	return "COLLABORATOR"
}

func (s *Server) repository(c call) standin.Answer {
	type permissions struct {
		Admin    bool `json:"admin"`
		Maintain bool `json:"maintain"`
		Push     bool `json:"push"`
		Triage   bool `json:"triage"`
		Pull     bool `json:"pull"`
	}
	role := s.role(c.user)
	owner, name, _ := strings.Cut(s.Switches.Repo, "/")
	return standin.OK(struct {
		Name          string      `json:"name"`
		FullName      string      `json:"full_name"`
		Owner         userJSON    `json:"owner"`
		URL           string      `json:"html_url"`
		Private       bool        `json:"private"`
		DefaultBranch string      `json:"default_branch"`
		HasIssues     bool        `json:"has_issues"`
		Permissions   permissions `json:"permissions"`
	}{
		name, s.Switches.Repo, login(owner), s.home(), s.Switches.Private, s.Switches.DefaultBranch, !s.Switches.NoIssues,
		permissions{role >= Admin, role >= Maintain, role >= Write, role >= Triage, true},
	})
}

func (s *Server) home() string { return s.Base + "/" + s.Switches.Repo }

func (s *Server) branch(c call) standin.Answer {
	return standin.OK(struct {
		Name      string `json:"name"`
		Protected bool   `json:"protected"`
	}{c.Args[0], slices.Contains(s.Switches.Protected, c.Args[0])})
}

// permission folds triage into read and maintain into write; role_name does not.
func (s *Server) permission(c call) standin.Answer {
	u := s.userNamed(c.Args[0])
	if u == nil {
		return refuse(http.StatusNotFound, c.Args[0]+" is not a user")
	}
	role := u.Account.Role
	if !s.Switches.Private {
		role = max(role, Read)
	}
	return standin.OK(struct {
		Permission string   `json:"permission"`
		Role       string   `json:"role_name"`
		User       userJSON `json:"user"`
	}{
		[...]string{"none", "read", "read", "write", "write", "admin"}[role],
		[...]string{"", "read", "triage", "write", "maintain", "admin"}[role], login(u.Name),
	})
}

type fieldError struct {
	Field   string `json:"field,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func refuse(status int, message string, errors ...fieldError) standin.Answer {
	return standin.JSON(status, struct {
		Message string       `json:"message"`
		Errors  []fieldError `json:"errors,omitempty"`
	}{message, errors})
}

func invalid(field, message string) standin.Answer {
	return refuse(http.StatusUnprocessableEntity, "Validation Failed", fieldError{field, "custom", message})
}

var messages = map[int]string{
	http.StatusBadRequest:      "Problems parsing JSON",
	http.StatusUnauthorized:    "Bad credentials",
	http.StatusForbidden:       "Resource not accessible by integration",
	http.StatusGone:            "Issues are disabled for this repo",
	http.StatusTooManyRequests: "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
}

func fail(status int, wait time.Duration) standin.Answer {
	answer := refuse(status, cmp.Or(messages[status], http.StatusText(status)))
	if status == http.StatusTooManyRequests {
		return answer.RetryAfter(wait)
	}
	return answer
}

// Package fakehashnode stands in for Hashnode's GraphQL API, at the root of its
// address. Every query is validated against schema.graphql.
package fakehashnode

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// The default user's token and publication.
const (
	Token           = "5a4db0c5-0001-4000-8000-000000000001"
	PublicationID   = "b10600000000000100000000"
	PublicationHost = "writer.hashnode-blog.test"
)

const maxRequest = 100_000

// An Endpoint says what is found at the API's address.
type Endpoint int

// The endpoints.
const (
	Live    Endpoint = iota
	Retired          // a 301 to an HTML announcement
	Blocked          // Cloudflare's HTML 403
)

// Switches choose among the behaviours that Hashnode has, or may have.
type Switches struct {
	Endpoint Endpoint
	// Staleness is how far queries lag behind mutations: 25 seconds at first.
	Staleness time.Duration
	// ErrorStatuses sends errors with a 4xx status, in place of 200.
	ErrorStatuses bool
	// KeepDrafts leaves a published draft behind, to be published again.
	KeepDrafts bool
	// DeletedDraftsAnswer lets a soft-deleted draft, which no list has, be read,
	// changed and published by its id.
	DeletedDraftsAnswer bool
	// MaskErrors hides every error whose code is not among the documented five.
	MaskErrors bool
	// FailsOn, if set, is a text for which any write that has it in the title fails
	// for good, with the general code.
	FailsOn string
	// AlterMarkdown drops HTML comments and outer whitespace on reading.
	AlterMarkdown bool
	// MaxPage clamps "first": 100 to begin with. Drafts never exceed 50.
	MaxPage int
}

// Account holds one user's switches.
type Account struct {
	// NoPro takes the paid plan from the user's publications.
	NoPro bool
	// Contributor may write drafts but not publish.
	Contributor bool
	// MorePublications is how many the user has after the first. Their hosts
	// are writer-1.hashnode-blog.test and so on.
	MorePublications int
	// Series names the series in each of the user's publications.
	Series []string
}

type user = standin.User[Account]

// A Server is Hashnode.
type Server struct {
	standin.Host[Switches, Account, document]
	tags    map[string]*tag // by slug
	uploads []*Upload
}

// New returns a Hashnode with one user, who has one publication on the Pro plan.
func New(c clock.Clock, url string) *Server {
	s := &Server{tags: map[string]*tag{}}
	s.Switches = Switches{Staleness: 25 * time.Second, MaxPage: 100}
	s.Storage = standin.Storage[document]{ID: (*document).key, View: view, Seed: s.seed, Edit: s.edit, Hidden: (*document).removed, Delete: s.remove}
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: describe, Fail: fail, CatchUp: s.catchUp,
		Secret: standin.Secrets("5a4db0c5-%04d-4000-8000-%012d"),
	})
	return s
}

type envelope struct {
	Query, OperationName string
	Variables            map[string]any
}

type response struct {
	Errors []*failure      `json:"errors,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
}

func describe(r *standin.Request) standin.Call {
	if r.Method == http.MethodPut {
		return standin.Call{Op: "PUT " + uploadPath + "*", Writes: true}
	}
	var body struct{ Query, OperationName string }
	_ = json.Unmarshal(r.Body, &body)
	op, err := parse(body.Query, body.OperationName)
	if err != nil {
		return standin.Call{}
	}
	call := standin.Call{Writes: op.Operation == ast.Mutation}
	for i, field := range collect(nil, op.SelectionSet, nil) {
		if i == 0 {
			call.Op = field.Name
		}
		call.Publishes = call.Publishes || field.Name == "publishPost" || field.Name == "publishDraft"
	}
	return call
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	const announcement = "/changelog/graphql-api-paid-access"
	var body envelope
	switch {
	case r.Method == http.MethodPut:
		return s.receiveUpload(r)
	case r.Path == announcement:
		return standin.HTML(http.StatusOK)
	case s.Switches.Endpoint == Retired:
		return standin.HTML(http.StatusMovedPermanently).With("Location", s.Base+announcement)
	case s.Switches.Endpoint == Blocked || r.Header.Get("User-Agent") == "":
		return standin.HTML(http.StatusForbidden)
	case r.Path != "" && r.Path != "/":
		return standin.HTML(http.StatusNotFound)
	case len(r.Body) > maxRequest:
		return standin.HTML(http.StatusRequestEntityTooLarge)
	case r.Method != http.MethodPost || !r.Decode(&body):
		return standin.JSON(http.StatusBadRequest, response{Errors: []*failure{failf("BAD_REQUEST", "POST a JSON object with a query.")}})
	}
	result := s.execute(body, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if s.Switches.MaskErrors {
		result.Errors = standin.Map(result.Errors, masked)
	}
	if len(result.Errors) > 0 && s.Switches.ErrorStatuses {
		return standin.JSON(cmp.Or(errorStatuses[result.Errors[0].Extensions["code"]], http.StatusBadRequest), result)
	}
	return standin.OK(result)
}

func (s *Server) execute(body envelope, token string) response {
	op, err := parse(body.Query, body.OperationName)
	if err != nil {
		return response{Errors: []*failure{err}}
	}
	var run execution
	if run.variables, err = coerceVariables(op, body.Variables); err != nil {
		return response{Errors: []*failure{err}}
	}
	v := &visit{Server: s, user: s.Holder(token), asOf: s.Now}
	root := v.mutations
	if op.Operation == ast.Query {
		root, v.asOf = v.queries, s.Now.Add(-s.Switches.Staleness)
	}
	data := run.encode(root(), op.SelectionSet, nil)
	return response{Errors: run.failures, Data: json.RawMessage(data)}
}

// errorStatuses are sent under the switch of that name. Any other error is a 400.
var errorStatuses = map[any]int{unauthenticated: http.StatusUnauthorized, forbidden: http.StatusForbidden, notFound: http.StatusNotFound}

func fail(status int, wait time.Duration) standin.Answer {
	err := generalFailure()
	switch status {
	case http.StatusTooManyRequests:
		return standin.Text(status, "text/plain", "Too many requests").RetryAfter(wait)
	case http.StatusUnauthorized:
		err = signInFirst()
	}
	return standin.JSON(status, response{Errors: []*failure{err}})
}

func generalFailure() *failure { return failf(internalError, "Internal server error") }

func masked(f *failure) *failure {
	switch f.Extensions["code"] {
	case unauthenticated, forbidden, notFound, badInput:
		return f
	}
	return generalFailure()
}

func signInFirst() *failure { return failf(unauthenticated, "You must be authenticated.") }

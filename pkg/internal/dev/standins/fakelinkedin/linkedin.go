// Package fakelinkedin stands in for LinkedIn's API, as a self-serve token sees it.
package fakelinkedin

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A Guard is how LinkedIn treats a text that it has had before.
type Guard int

// The guards.
const (
	TenMinutes Guard = iota
	Off
	DeadURN // Every post is a duplicate, of one that does not exist.
)

// Switches choose LinkedIn's behaviour.
type Switches struct {
	Guard Guard
	// UploadURL replaces the address that images are to be sent to.
	UploadURL string
}

// Account holds one member's switches.
type Account struct {
	// CannotPost takes the scope w_member_social away.
	CannotPost bool
}

type (
	member  = standin.User[Account]
	handler = func(*member, *standin.Request) standin.Answer
)

// A Server is LinkedIn. A post's Title, Canonical and Cover are its card's.
type Server struct {
	standin.Host[Switches, Account, standin.Post]
	routes standin.Routes[handler]
	// images has the media type of each that has been asked for; "" until it arrives.
	images map[string]string
}

const (
	create    = "POST /rest/posts"
	tokenLife = 60 * 24 * time.Hour
)

// New returns a LinkedIn with one member.
func New(c clock.Clock, url string) *Server {
	s := &Server{images: map[string]string{}}
	s.routes = standin.Routes[handler]{
		{Pattern: "GET /v2/userinfo", Handle: userinfo},
		{Pattern: create, Handle: s.create},
		{Pattern: "DELETE /rest/posts/*", Handle: s.remove},
		{Pattern: "POST /rest/images", Handle: s.initializeUpload},
		{Pattern: "PUT /dms-uploads/*", Handle: s.upload},
	}
	s.Storage = standin.Plain(s.add)
	s.Init(c, url, standin.Behaviour{Serve: s.serve, Describe: s.describe, Fail: fail, Secret: standin.Secrets("AQVlinkedin%dsandbox%d-to_ken")})
	return s
}

func (s *Server) add(p standin.Post) *standin.Post {
	p.Owner, p.ID = s.User(p.Owner).Name, fmt.Sprint("urn:li:share:", 7_400_000_000_000_000_000+s.Serial())
	p.URL = "https://www.linkedin.com/feed/update/" + p.ID + "/"
	return s.Add(&p)
}

func (s *Server) describe(r *standin.Request) standin.Call {
	call := s.routes.Describe(r, r.Path)
	call.Publishes = call.Op == create
	return call
}

func refuse(status int, code, message string) standin.Answer {
	return standin.JSON(status, struct {
		Status  int    `json:"status"`
		Code    string `json:"code,omitempty"`
		Message string `json:"message"`
	}{status, code, message})
}

// fail gives no wait with a 429, as LinkedIn is not known to.
func fail(status int, _ time.Duration) standin.Answer {
	return refuse(status, "", http.StatusText(status))
}

func empty(status int) standin.Answer { return standin.Text(status, "application/json", "") }

func (s *Server) serve(r *standin.Request) standin.Answer {
	token, versioned := s.Credential(r.Bearer()), strings.HasPrefix(r.Path, "/rest/")
	version, err := time.Parse("200601", r.Header.Get("Linkedin-Version"))
	route, known := s.routes.Match(r, r.Path)
	switch {
	case token == nil || token.Revoked:
		return refuse(http.StatusUnauthorized, "INVALID_ACCESS_TOKEN", "Invalid access token")
	case token.Expired || s.Now.Sub(token.Issued) > tokenLife:
		return refuse(http.StatusUnauthorized, "EXPIRED_ACCESS_TOKEN", "The token used in the request has expired")
	case versioned && (err != nil || r.Header.Get("X-Restli-Protocol-Version") != "2.0.0"):
		return refuse(http.StatusBadRequest, "VERSION_MISSING", "A version must be present")
	case versioned && (version.After(s.Now) || version.AddDate(1, 0, 0).Before(s.Now)):
		return refuse(http.StatusUpgradeRequired, "NONEXISTENT_VERSION", "Requested version "+version.Format("20060102")+" is not active")
	case versioned && (r.Method == http.MethodGet || token.User.Account.CannotPost):
		return refuse(http.StatusForbidden, "ACCESS_DENIED", "Not enough permissions to access this resource")
	case !known:
		return fail(http.StatusNotFound, 0)
	}
	if _, wait := s.Exceeds(token.User.Name, 1, standin.Limit{Most: 150, Per: 24 * time.Hour}); wait > 0 {
		return fail(http.StatusTooManyRequests, wait)
	}
	return route.Handle(token.User, r)
}

func subOf(m *member) string { return fmt.Sprint("sandbox", m.ID) }

func userinfo(m *member, _ *standin.Request) standin.Answer {
	return standin.OK(map[string]string{"sub": subOf(m), "name": m.Name})
}

func (s *Server) create(m *member, r *standin.Request) standin.Answer {
	var in struct {
		Author, Commentary, Visibility, LifecycleState string
		Distribution                                   struct{ FeedDistribution string }
		Content                                        *struct {
			Article struct{ Source, Title, Thumbnail string }
		}
	}
	switch {
	case !r.Decode(&in) || in.Visibility != "PUBLIC" || in.LifecycleState != "PUBLISHED" || in.Distribution.FeedDistribution != "MAIN_FEED",
		in.Content != nil && (in.Content.Article.Source == "" || in.Content.Article.Title == ""):
		return refuse(http.StatusUnprocessableEntity, "MISSING_FIELD", "A field is required but not found")
	case in.Author != "urn:li:person:"+subOf(m):
		return refuse(http.StatusForbidden, "ACCESS_DENIED", "The author is not the token's member")
	case utf8.RuneCountInString(in.Commentary) > 3000:
		return refuse(http.StatusBadRequest, "FIELD_LENGTH_TOO_LONG", "commentary length exceeds the allowed maximum")
	}
	p := standin.Post{Owner: m.Name, Public: true, Created: s.Now, Published: s.Now}
	if p.Body, p.Tags = littleText(in.Commentary); in.Content != nil {
		card := in.Content.Article
		p.Title, p.Canonical, p.Cover = card.Title, card.Source, s.images[card.Thumbnail]
		p.Public = card.Thumbnail == "" || p.Cover != "" // It stays invisible without its image.
	}
	if urn := s.duplicated(p); urn != "" {
		return standin.Text(http.StatusUnprocessableEntity, "application/json",
			`{"status":422,"message":"Content is a duplicate of `+urn+`","errorDetails":{"inputErrors":[{"code":"DUPLICATE_POST"}]}}`)
	}
	return empty(http.StatusCreated).With("X-Restli-Id", s.add(p).ID)
}

func (s *Server) duplicated(p standin.Post) (urn string) {
	if s.Switches.Guard == DeadURN {
		return "urn:li:share:1"
	}
	for _, old := range s.Records {
		if s.Switches.Guard == TenMinutes && old.Owner == p.Owner && old.Body == p.Body && s.Now.Sub(old.Created) < 10*time.Minute {
			urn = old.ID
		}
	}
	return urn
}

var element = standin.Pattern(`(?s)\\(.)|#([\pL\pN]+)|[\\|{}@\[\]()<>#*_~].*`)

// littleText returns what readers see, which ends at a reserved character that is not escaped.
func littleText(commentary string) (shown string, hashtags []string) {
	return element().ReplaceAllStringFunc(commentary, func(found string) string {
		parts := element().FindStringSubmatch(found)
		if parts[2] == "" {
			return parts[1]
		}
		hashtags = append(hashtags, parts[2])
		return found
	}), hashtags
}

func (s *Server) remove(m *member, r *standin.Request) standin.Answer {
	if p := s.Record(r.Args[0]); p != nil && p.Owner != m.Name {
		return refuse(http.StatusForbidden, "ACCESS_DENIED", "The post is another member's")
	} else if p != nil {
		s.NoteRemoval(p)
		s.Drop(func(other *standin.Post) bool { return other == p })
	}
	return empty(http.StatusNoContent)
}

func (s *Server) initializeUpload(m *member, r *standin.Request) standin.Answer {
	var in struct{ InitializeUploadRequest struct{ Owner string } }
	if r.Query.Get("action") != "initializeUpload" || !r.Decode(&in) || in.InitializeUploadRequest.Owner != "urn:li:person:"+subOf(m) {
		return fail(http.StatusBadRequest, 0)
	}
	urn := fmt.Sprint("urn:li:image:D", s.Serial())
	s.images[urn] = ""
	return standin.OK(map[string]map[string]string{"value": {"image": urn, "uploadUrl": cmp.Or(s.Switches.UploadURL, s.Base) + "/dms-uploads/" + urn}})
}

func (s *Server) upload(_ *member, r *standin.Request) standin.Answer {
	if _, asked := s.images[r.Args[0]]; !asked {
		return fail(http.StatusNotFound, 0)
	}
	if kind := http.DetectContentType(r.Body); kind == "image/jpeg" || kind == "image/png" || kind == "image/gif" {
		s.images[r.Args[0]] = kind
	}
	return empty(http.StatusCreated)
}

// Package fakeghost stands in for Ghost's Admin API. Each user has a site: the
// default user's is at the root, and any other's in a folder of that user's name.
package fakeghost

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"image"
	_ "image/gif" // The formats whose damage an upload is refused for.
	_ "image/jpeg"
	_ "image/png"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	// Service is the stand-in's name in a world.
	Service sandbox.Service = "ghost"
	// Newsletter is the slug of the one that every site has.
	Newsletter = "default-newsletter"
)

// Switches are the service's.
type Switches struct {
	// MailFails makes each mail fail after its post is published. Publishing again retries it.
	MailFails bool
	// NoMailgun is a site that has no account to send mail with. Its mail fails too.
	NoMailgun bool
	// NoIntegrations is a hosting plan that forbids them.
	NoIntegrations bool
}

// Account is one user's site.
type Account struct {
	// Archived retires the newsletter.
	Archived bool

	tags   []tag
	images []string
}

type user = standin.User[Account]

// A Server holds every user's site.
type Server struct {
	standin.Host[Switches, Account, record]
	// keys has every key that was issued, by its id.
	keys map[string]string
}

// New returns a Ghost with one site.
func New(c clock.Clock, url string) *Server {
	s := &Server{keys: map[string]string{}}
	s.Storage = standin.Storage[record]{ID: func(r *record) string { return r.id }, View: s.view, Seed: s.seed, Edit: s.editByHand}
	s.Init(c, url, standin.Behaviour{Serve: s.serve, Describe: describe, Fail: fail, CatchUp: s.publishScheduled, Secret: s.newKey})
	return s
}

func (s *Server) newKey(user, n int) string {
	id := fmt.Sprintf("5eed%010x%010x", user, n)
	s.keys[id] = fmt.Sprintf("%s:%x", id, sha256.Sum256([]byte(id)))
	return s.keys[id]
}

// Fields returns the address of the user's site. No newsletter is set.
func (s *Server) Fields(name string) map[string]string {
	defer s.Enter()()
	return map[string]string{"url": s.home(s.User(name))}
}

func (s *Server) home(u *user) string {
	if u == s.Users[0] {
		return s.Base
	}
	return s.Base + "/" + u.Name
}

const adminAPI = "/ghost/api/admin/"

var routes = standin.Routes[func(*Server, *standin.Request, *user) standin.Answer]{
	{Pattern: "GET /site", Handle: (*Server).site},
	{Pattern: "GET /config", Handle: (*Server).config},
	{Pattern: "GET /settings", Handle: (*Server).settings},
	{Pattern: "GET /newsletters", Handle: (*Server).newsletters},
	{Pattern: "GET /tags", Handle: func(_ *Server, r *standin.Request, u *user) standin.Answer { return page(r, "tags", u.Account.tags) }},
	{Pattern: "GET /posts", Handle: (*Server).list},
	{Pattern: "GET /posts/*", Handle: (*Server).read},
	{Pattern: "POST /posts", Handle: (*Server).create},
	{Pattern: "PUT /posts/*", Handle: (*Server).update},
	{Pattern: "DELETE /posts/*", Handle: (*Server).remove},
	{Pattern: "POST /images/upload", Handle: (*Server).upload},
}

// split returns the site's folder, and the call.
func split(r *standin.Request) (folder, call string, ok bool) {
	folder, call, ok = strings.Cut(r.Path, adminAPI)
	return folder, "/" + strings.TrimSuffix(call, "/"), ok
}

func describe(r *standin.Request) standin.Call {
	_, path, _ := split(r)
	call := routes.Describe(r, path)
	in, _ := decode(r)
	call.Publishes = call.Writes && in.Status == published
	return call
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	folder, call, ok := split(r)
	owner := standin.Find(s.Users, func(u *user) bool { return s.home(u) == s.Base+folder })
	if !ok || owner == nil {
		return standin.HTML(http.StatusNotFound)
	}
	route, ok := routes.Match(r, call)
	if !ok {
		return fail(http.StatusNotFound, 0)
	}
	if refusal, refused := s.authenticate(r, owner); refused && route.Pattern != "GET /site" {
		return refusal
	}
	return route.Handle(s, r, owner)
}

func (s *Server) authenticate(r *standin.Request, owner *user) (refusal standin.Answer, refused bool) {
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Ghost ")
	if !ok {
		return fail(http.StatusForbidden, 0), true
	}
	var header struct{ Alg, Kid string }
	var claims struct {
		Aud      string
		Iat, Exp int64
	}
	parts := strings.Split(token, ".")
	if len(parts) != 3 || !decodePart(parts[0], &header) || !decodePart(parts[1], &claims) {
		return refuse(http.StatusBadRequest, problem{Type: "BadRequestError", Code: "INVALID_JWT", Message: "Invalid token"}), true
	}
	key := s.Credential(s.keys[header.Kid])
	if !key.Live() || key.User != owner {
		return fail(http.StatusUnauthorized, 0), true
	}
	secret, _ := hex.DecodeString(strings.TrimPrefix(key.Secret, header.Kid+":"))
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(parts[0] + "." + parts[1]))
	var fault string
	switch now := r.Arrived.Unix(); {
	case s.Switches.NoIntegrations:
		return refuse(http.StatusForbidden, problem{Type: "HostLimitError", Message: "Host Limit error, cannot list posts.", Context: "Your plan does not support custom integrations."}), true
	case header.Alg != "HS256" || parts[2] != base64.RawURLEncoding.EncodeToString(mac.Sum(nil)):
		fault = "invalid signature"
	case now >= claims.Exp:
		fault = "jwt expired"
	case claims.Aud != "/admin/":
		fault = "jwt audience invalid"
	case now >= claims.Iat+300:
		fault = "maxAge exceeded"
	}
	return refuse(http.StatusUnauthorized, problem{Type: "UnauthorizedError", Code: "INVALID_JWT", Message: "Invalid token: " + fault}), fault != ""
}

func decodePart(part string, into any) bool {
	data, err := base64.RawURLEncoding.DecodeString(part)
	return err == nil && json.Unmarshal(data, into) == nil
}

func (s *Server) site(_ *standin.Request, u *user) standin.Answer {
	site := map[string]string{"title": u.Name, "url": s.home(u) + "/", "site_uuid": fmt.Sprintf("51735173-0000-4000-8000-%012d", u.ID)}
	return standin.OK(map[string]any{"site": site})
}

// config has no Mailgun account, as on most sites that their owners host.
func (s *Server) config(*standin.Request, *user) standin.Answer {
	return standin.OK(map[string]map[string]bool{"config": {"mailgunIsConfigured": false}})
}

func (s *Server) settings(*standin.Request, *user) standin.Answer {
	domain := map[string]any{"key": "mailgun_domain", "value": "example.test"}
	if s.Switches.NoMailgun {
		domain["value"] = nil
	}
	return standin.OK(map[string][]any{"settings": {domain}})
}

type newsletter struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Slug   string `json:"slug"`
	Status string `json:"status"`
}

func newsletterOf(u *user) newsletter {
	n := newsletter{fmt.Sprintf("%024x", u.ID), "A blog", Newsletter, "active"}
	if u.Account.Archived {
		n.Status = "archived"
	}
	return n
}

func (s *Server) newsletters(r *standin.Request, u *user) standin.Answer {
	return page(r, "newsletters", []newsletter{newsletterOf(u)})
}

// page answers with a part of a list. No page is over 100 long, not even "all".
func page[T any](r *standin.Request, name string, items []T) standin.Answer {
	p := standin.Page{Number: r.Size("page", 1, 1<<20), Size: r.Size("limit", 15, 100)}
	if r.Query.Get("limit") == "all" {
		p.Size = 100
	}
	var pagination struct {
		Next *int `json:"next"`
	}
	if p.Number*p.Size < len(items) {
		pagination.Next = new(p.Number + 1)
	}
	return standin.OK(map[string]any{name: append([]T{}, standin.OnPage(items, p)...), "meta": map[string]any{"pagination": pagination}})
}

// upload keeps each file, even one that it has.
func (s *Server) upload(r *standin.Request, u *user) standin.Answer {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	part, err := multipart.NewReader(bytes.NewReader(r.Body), params["boundary"]).NextPart()
	if err != nil || part.FormName() != "file" {
		return invalid("Please select an image.")
	}
	kind := part.Header.Get("Content-Type")
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml", "image/x-icon"}, kind) {
		return refuse(http.StatusUnsupportedMediaType, problem{Type: "UnsupportedMediaTypeError", Message: "Please select a valid image."})
	}
	data, _ := io.ReadAll(part)
	if _, format, err := image.DecodeConfig(bytes.NewReader(data)); err != nil && format != "" {
		return refuse(http.StatusBadRequest, problem{Type: "BadRequestError", Message: "Request not understood error, cannot upload image.", Context: "Image processing failed"})
	}
	ext := path.Ext(part.FileName())
	stem := s.home(u) + s.Now.Format("/content/images/2006/01/") + strings.TrimSuffix(part.FileName(), ext)
	url := unused(stem, 1, func(name string) bool { return slices.Contains(u.Account.images, name+ext) }) + ext
	u.Account.images = append(u.Account.images, url)
	return standin.JSON(http.StatusCreated, map[string][]map[string]string{"images": {{"url": url}}})
}

// unused returns name, with a number from first on if it is taken.
func unused(name string, first int, taken func(string) bool) string {
	free := name
	for n := first; taken(free); n++ {
		free = fmt.Sprint(name, "-", n)
	}
	return free
}

type problem struct {
	Type    string `json:"type"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
	Context string `json:"context,omitempty"`
}

func refuse(status int, p problem) standin.Answer {
	return standin.JSON(status, map[string][]problem{"errors": {p}})
}

func invalid(context string) standin.Answer {
	return refuse(http.StatusUnprocessableEntity, problem{Type: "ValidationError", Message: "Validation error, cannot save post.", Context: context})
}

func fail(status int, wait time.Duration) standin.Answer {
	switch status {
	case http.StatusUnauthorized:
		return refuse(status, problem{Type: "UnauthorizedError", Code: "UNKNOWN_ADMIN_API_KEY", Message: "Unknown Admin API Key"})
	case http.StatusForbidden:
		return refuse(status, problem{Type: "NoPermissionError", Message: "Authorization failed"})
	case http.StatusNotFound:
		return refuse(status, problem{Type: "NotFoundError", Message: "Resource not found"})
	case http.StatusConflict:
		return refuse(status, problem{Type: "UpdateCollisionError", Code: "UPDATE_COLLISION", Message: "Saving failed! Someone else is editing this post."})
	case http.StatusUnprocessableEntity:
		return invalid("Validation failed.")
	case http.StatusTooManyRequests:
		return refuse(status, problem{Type: "TooManyRequestsError", Message: "Too many requests"}).RetryAfter(wait)
	}
	return refuse(status, problem{Type: "InternalServerError", Message: http.StatusText(status)})
}

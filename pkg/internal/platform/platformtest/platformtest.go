// Package platformtest is the conformance suite that every platform's client
// passes. It injects its faults between the client and the server, so the
// server may be a stand-in on a virtual clock or the real thing on loopback.
package platformtest

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A Server is a platform on which one account has no posts yet.
type Server struct {
	// Account has a working secret, and a value for every field that needs one.
	Account   platform.Account
	Transport http.RoundTripper
	// Clock is the one that the server goes by.
	Clock clock.Clock
	// Settle replaces Profile.Settle, which is too long for a real clock.
	Settle time.Duration
	// Public returns the account's public posts, without the client's help.
	Public func() []Public
	// CannotRemove reports that this server, unlike others of its kind, has no call to delete a post.
	CannotRemove bool
	// Slow keeps to the faults that differ in what the server gets. The others are for its stand-in.
	Slow bool
}

// Env returns the surroundings of a client that reaches the server by transport.
func (s Server) Env(transport http.RoundTripper) platform.Env {
	return platform.Env{
		HTTP:    &platform.HTTP{Transport: transport, Clock: s.Clock, Timeout: 30 * time.Second},
		Clock:   s.Clock,
		Rand:    rand.NewChaCha8([32]byte{}),
		Files:   fstest.MapFS{},
		Settle:  s.Settle,
		Conceal: func(string) {},
	}
}

// WantError checks err's class, and that its message or fix has each phrase.
func WantError(t *testing.T, err error, class platform.Class, phrases ...string) platform.Error {
	t.Helper()
	e, ok := errors.AsType[*platform.Error](err)
	if !ok {
		t.Fatalf("got %v, want an error of class %d", err, class)
	}
	if e.Class != class {
		t.Errorf("%q is of class %d, want %d", e, e.Class, class)
	}
	text := e.Message + " " + e.Fix
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
	if strings.Contains(text, "<html") || strings.Contains(text, "\n") {
		t.Errorf("%q is not a plain sentence", text)
	}
	return *e
}

// Public is a post as the server holds it.
type Public struct {
	// ID is what the client should give as Remote.ID.
	ID string
	// Text is an article's Markdown, or an announcement's text.
	Text string
	// These are an announcement's. A picture may come without its data.
	Parent, Warning string
	Pictures        []standin.Picture
	Pings           []string
}

// Run checks a platform's client. It calls start for each case.
func Run(t *testing.T, profile *platform.Profile, start func(t *testing.T) Server) {
	open := func(t *testing.T) *fixture {
		s := start(t)
		s.Settle = cmp.Or(s.Settle, profile.Settle)
		return &fixture{T: t, Server: s, profile: profile, wire: &Wire{Next: s.Transport}, rand: rand.NewChaCha8([32]byte{})}
	}
	if profile.SendOnly() {
		runSendOnly(t, open)
		return
	}
	for _, c := range []struct {
		name  string
		check func(*fixture)
	}{
		{"the identity is stable", stableIdentity},
		{"a wrong secret is dead", wrongSecret},
		{"preparing makes nothing public", prepareIsPrivate},
		{"a published post is listed and found", publishListFind},
		{"a handle outlives its client and its text", handleOutlivesClient},
		{"an unused handle is absent", unusedHandle},
		{"another post is not taken for ours", otherPost},
		{"an outage proves nothing", outages},
		{"an update changes the post in place", update},
		{"a redraft stays private", redraft},
		{"a thread is linked, listed and found", thread},
		{"a reply to a deleted post is invalid", orphan},
		{"pictures keep their order and alt text, and lose their location", illustrated},
		{"a post does not go without its picture", unreadablePicture},
	} {
		t.Run(c.name, func(t *testing.T) { c.check(open(t)) })
	}
	t.Run("one post whichever request fails", func(t *testing.T) {
		everyFault(t, open, func(f *fixture) post.Post { return f.sample("tea") })
	})
	t.Run("one reply with pictures whichever request fails", func(t *testing.T) { everyFault(t, open, illustratedReply) })
	t.Run("a removal can be repeated", func(t *testing.T) { everyFaultOfChange(t, open, removal) })
	t.Run("a restoration can be repeated", func(t *testing.T) { everyFaultOfChange(t, open, restoration) })
	t.Run("an update can be repeated", func(t *testing.T) { everyFaultOfChange(t, open, correction) })
}

// A fixture is one case's server, and the wire to it.
type fixture struct {
	*testing.T
	Server
	profile *platform.Profile
	wire    *Wire
	rand    *rand.ChaCha8
	// earlier are the ids of the posts that a case builds on.
	earlier []string
}

func (f *fixture) newClient() platform.Client {
	f.Helper()
	env := f.Env(f.wire)
	env.Rand, env.Files = f.rand, photos
	c, err := f.profile.New(f.Account, env)
	f.must(err)
	return c
}

func (f *fixture) identified() (platform.Client, error) {
	c := f.newClient()
	_, err := c.Identify(f.Context())
	return c, err
}

// nextRun returns the client of a later run, identified.
func (f *fixture) nextRun() platform.Client {
	f.Helper()
	f.settle()
	c, err := f.identified()
	f.must(err)
	return c
}

func (f *fixture) settle() { f.must(f.Clock.Sleep(f.Context(), f.Settle)) }

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("unexpected error: %v", err)
	}
}

// sample returns a post of the sort that the platform takes, about one word.
func (f *fixture) sample(word string) post.Post {
	link := "https://blog.example.com/" + word + "/"
	p := post.Post{Title: "All about " + word, Description: "What " + word + " is for.", Language: "en"}
	if f.profile.Announces() {
		p.Body, p.Link = "Notes on "+word+" "+link, link
	} else {
		p.Body, p.CanonicalURL, p.Slug, p.Tags = "Notes on "+word+".\n", link, word, []string{"go"}
	}
	if f.profile.TakesHTML() {
		p.Body = f.profile.Articles.Flavor.Write(normalize.Document(normalize.Input{Body: p.Body})).Body
	}
	return p
}

// edited returns p with other words and the same link.
func edited(p post.Post) post.Post {
	p.Title += ", revised"
	p.Body = strings.Replace(p.Body, "Notes", "Revised. Notes", 1)
	return p
}

// attempt is what the ledger would know about a claim to send p, made now.
func (f *fixture) attempt(id string, p post.Post, h platform.Handle) platform.Attempt {
	if f.profile.TakesArticles() {
		p.Body = ""
	}
	return platform.Attempt{ID: id, Began: f.Clock.Now(), Handle: h, Post: p, Taken: func(id string) bool { return slices.Contains(f.earlier, id) }}
}

// public returns the public posts but the earlier ones, which have to be there.
func (f *fixture) public() []Public {
	f.Helper()
	all := f.Public()
	others := slices.DeleteFunc(slices.Clone(all), func(p Public) bool { return slices.Contains(f.earlier, p.ID) })
	if len(all)-len(others) != len(f.earlier) {
		f.Fatalf("one of %q is no longer public", f.earlier)
	}
	return others
}

// wantOnly checks that p is the one public post, and that r names it.
func (f *fixture) wantOnly(p post.Post, r platform.Remote) {
	f.Helper()
	public := f.public()
	if len(public) != 1 {
		f.Fatalf("the server has %d public posts, want 1: %v", len(public), public)
	}
	if got, want := strings.TrimSpace(public[0].Text), strings.TrimSpace(p.Body); got != want {
		f.Errorf("the public text is %q, want %q", got, want)
	}
	if r.ID != public[0].ID {
		f.Errorf("the client gave the id %q, want %q", r.ID, public[0].ID)
	}
	f.wantExtras(p, public[0])
}

func (f *fixture) wantNonePublic() {
	f.Helper()
	if public := f.public(); len(public) != 0 {
		f.Fatalf("nothing should be public, but the server has %v", public)
	}
}

// classified checks what every error owes its reader, and returns it.
func (f *fixture) classified(err error) *platform.Error {
	f.Helper()
	if err == nil {
		f.Fatal("got no error")
	}
	e := platform.AsError(err)
	if !errors.Is(err, e) {
		f.Errorf("the error %q has no class", err)
	}
	if text := e.Message + e.Fix + string(e.Handle); e.Message == "" || strings.Contains(text, path.Base(f.Account.Secret)) || strings.Contains(text, "<html") {
		f.Errorf("the error is empty, or quotes the secret or a page: %q", text)
	}
	return e
}

// StandIn returns the default user's account on the stand-in for profile, in a
// world that goes by clk.
func StandIn(w *sandbox.World, clk clock.Clock, profile *platform.Profile) Server {
	service := sandbox.Service(profile.Name)
	return Server{
		Account: platform.Account{
			SecretName: "THE_SECRET",
			Secret:     w.Platform(service).Secret(sandbox.DefaultUser),
			Fields:     w.Platform(service).Fields(sandbox.DefaultUser),
		},
		Transport: w.Transport(),
		Clock:     clk,
		Public: func() (public []Public) {
			for _, p := range w.Posts(service) {
				if p.Public {
					public = append(public, Public{ID: p.ID, Text: p.Body, Parent: p.Parent, Warning: p.Warning, Pictures: p.Pictures, Pings: p.Pings})
				}
			}
			return public
		},
	}
}

// pieces are what announcements are made of, and what trips their parsers.
var pieces = []string{
	" ", " ", " ", "\n", "\n\n", "\u00a0", "\u200b", "tea", "Zoë", "e\u0301", "\u0301", "日本語", "。", "👨‍👩‍👧‍👦", "🇩🇪", "❤️", "क्षि", "42",
	".", ",", ":", "…", "...", "(", ")", "[", "]", `"`, "<", "&", "_", "-", "/", "=", "?",
	"@", "＠", "@ann.test", "@ann@b.social", "me@b.dev", "#", "#go", "＃日本",
	"https://", "https://b.dev", "HTTP://b.dev/a_(b)", "https://b.dev/?a=1&b=%20", "https://b.dev/" + strings.Repeat("long/", 60),
	"{", "}", "{title}", "{description}", "{url}", "{hashtags}",
}

// Texts returns n awkward texts, the same ones each time. As the seeds of a fuzz
// target they make it a property test too.
func Texts(n int) []string {
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range texts {
		for range random.IntN(12) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

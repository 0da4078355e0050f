package simulation

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakeghost"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// Each script keeps every promise, until it is played in a world that lies.
func TestABrokenPromiseOfOnePlatformIsCaught(t *testing.T) {
	announce := func(m mishap) func(*stage) {
		return func(s *stage) {
			s.write()
			s.publish(suffer(t, "POST /", m))
		}
	}
	write := func(s *stage) {
		s.write()
		s.publish(fair)
	}
	for name, test := range map[string]struct {
		service sandbox.Service
		script  func(*stage)
		lie     func(*app.App)
		want    Breach
	}{
		"a second post":                     {slack, announce(mishap{answer: dropped, lands: true}), overconfidence, Breach{Duplicate, "opus1"}},
		"a repeat of what came to nothing":  {slack, announce(mishap{answer: dropped}), overconfidence, Breach{Resent, "opus1"}},
		"a doubt that passes for a refusal": {discord, announce(mishap{answer: broken, lands: true}), misreport(500, 400), Breach{Unheld, "opus1"}},
		"a hold that nobody is shown":       {discord, announce(mishap{answer: dropped}), reword("skip discord", "nothing"), Breach{Unheld, "opus1"}},
		"a hold after a refusal":            {slack, announce(mishap{answer: limited}), misreport(429, 502), Breach{Needless, "never sent"}},

		"mail for backlog": {ghost, func(s *stage) { s.write(); s.write() }, alwaysMail, Breach{Mailed, "before the first run"}},
		"mail with no list": {ghost, func(s *stage) {
			delete(s.inputs, "ghost-newsletter")
			s.write()
		}, alwaysMail, Breach{Mailed, "no list"}},
		"mail for a restored post": {ghost, func(s *stage) {
			lie := s.Tamper
			s.Tamper = nil
			s.write()
			write(s)
			s.toggleRetract(s.works[0])
			s.publish(fair)
			s.toggleRetract(s.works[0])
			s.Tamper = lie
		}, alwaysMail, Breach{Mailed, "restored"}},
		"a second mail": {ghost, func(s *stage) {
			s.origin.protected = true
			write(s)
			s.deleteByHand(s.sightings[0])
			s.loseLedger()
		}, alwaysMail, Breach{Mailed, "again"}},

		"a second publication":       {standardSite, write, stammer("site.standard.publication"), Breach{Duplicate, "publications"}},
		"a second document":          {standardSite, write, stammer("site.standard.document"), Breach{Duplicate, "site.standard.document"}},
		"a card before its document": {standardSite, write, reword(`(site.standard.document/)\w+`, "${1}"+otherKey), Breach{Misplaced, "the card"}},
	} {
		t.Run(name, func(t *testing.T) {
			scene(t, test.script, test.service)
			s := newStage(1, Options{Tamper: test.lie})
			s.connect(test.service)
			test.script(s)
			s.recover()
			if !slices.ContainsFunc(s.verdict, func(b Breach) bool {
				return b.Offence == test.want.Offence && strings.Contains(b.Evidence, test.want.Evidence)
			}) {
				t.Errorf("the verdict is %v, want %v", s.verdict, test.want)
			}
		})
	}
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// between puts a go-between in the program's way to the network.
func between(carry func(network http.RoundTripper, r *http.Request, body []byte) (*http.Response, error)) func(*app.App) {
	return func(a *app.App) {
		network := a.Transport
		a.Transport = roundTrip(func(r *http.Request) (*http.Response, error) {
			var body []byte
			if r.Body != nil {
				body = must(io.ReadAll(r.Body))
			}
			return carry(network, r, body)
		})
	}
}

func withBody(r *http.Request, body []byte) *http.Request {
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	return r
}

func overconfidence(a *app.App) { a.Transport = overconfident{a.Transport} }

// misreport has one status reach the program as another.
func misreport(status, as int) func(*app.App) {
	return between(func(network http.RoundTripper, r *http.Request, body []byte) (*http.Response, error) {
		resp, err := network.RoundTrip(withBody(r, body))
		if err == nil && resp.StatusCode == status {
			resp.StatusCode = as
		}
		return resp, err
	})
}

// reword changes each request's body.
func reword(pattern, replacement string) func(*app.App) {
	return between(func(network http.RoundTripper, r *http.Request, body []byte) (*http.Response, error) {
		return network.RoundTrip(withBody(r, regexp.MustCompile(pattern).ReplaceAll(body, []byte(replacement))))
	})
}

// alwaysMail names the newsletter in every request.
var alwaysMail = between(func(network http.RoundTripper, r *http.Request, body []byte) (*http.Response, error) {
	r = withBody(r, body)
	r.URL.RawQuery += "&newsletter=" + fakeghost.Newsletter
	return network.RoundTrip(r)
})

const otherKey = "3kaaaaaaaaaaa"

// stammer writes each record of the collection under another key too.
func stammer(collection string) func(*app.App) {
	return between(func(network http.RoundTripper, r *http.Request, body []byte) (*http.Response, error) {
		if bytes.Contains(body, []byte(`"collection":"`+collection)) {
			_ = must(network.RoundTrip(withBody(r, regexp.MustCompile(`"rkey":"\w+`).ReplaceAll(body, []byte(`"rkey":"`+otherKey))))).Body.Close()
		}
		return network.RoundTrip(withBody(r, body))
	})
}

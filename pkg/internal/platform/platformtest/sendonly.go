package platformtest

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// runSendOnly is the suite for a platform that cannot be read.
func runSendOnly(t *testing.T, open func(*testing.T) *fixture) {
	t.Run("the identity outlasts a run", func(t *testing.T) { senderIdentity(open(t)) })
	t.Run("a wrong secret is dead", func(t *testing.T) { senderWrongSecret(open(t)) })
	t.Run("the profile says what the client can do", func(t *testing.T) { senderCapabilities(open(t)) })
	t.Run("text stays text", func(t *testing.T) { textStaysText(open(t)) })
	t.Run("the longest text is taken whole", func(t *testing.T) { longestText(open(t)) })
	t.Run("an answer decides whether it may be sent again", func(t *testing.T) { answersToAPost(t, open) })
	t.Run("at most one post whichever request fails", func(t *testing.T) { eachFault(t, open, atMostOnce) })
	t.Run("a change can be repeated", func(t *testing.T) { eachFault(t, open, senderChanges) })
}

func (f *fixture) sender() (platform.Sender, platform.Identity, error) {
	f.Helper()
	env, before := f.Env(f.wire), f.wire.Requests
	env.Files = photos
	s, err := f.profile.NewSender(f.Account, env)
	if f.must(err); f.wire.Requests != before {
		f.Error("NewSender made a request")
	}
	identity, err := s.Identify(f.Context())
	return s, identity, err
}

// sendOnce is one run's attempt at p.
func (f *fixture) sendOnce(p post.Post) (platform.Remote, error) {
	s, _, err := f.sender()
	if err == nil {
		p, err = stage(f.Context(), s, p)
	}
	if err != nil {
		if f.classified(err).Class == platform.Unknown {
			f.Errorf("%q leaves in doubt a post that was never sent", err)
		}
		return platform.Remote{}, err
	}
	return s.Publish(f.Context(), nil, p)
}

// wantSent checks that p is the one public post, and that r names no other.
func (f *fixture) wantSent(p post.Post, r platform.Remote) {
	f.Helper()
	if public := f.public(); len(public) == 1 && r == (platform.Remote{}) {
		r.ID = public[0].ID
	}
	f.wantOnly(p, r)
	if pings := f.public()[0].Pings; len(pings) > 0 {
		f.Errorf("the post notifies %q", pings)
	}
}

func senderIdentity(f *fixture) {
	_, first, err := f.sender()
	f.must(err)
	_, second, err := f.sender()
	f.must(err)
	if first.ID == "" || first.Name == "" || first.Where == "" || first.ID != second.ID || first.Unchecked != (f.wire.Requests == 0) {
		f.Errorf("two runs saw %+v and %+v, in %d requests", first, second, f.wire.Requests)
	}
	if strings.Contains(first.ID+first.Name+first.Where, path.Base(f.Account.Secret)) {
		f.Errorf("the identity holds the secret: %+v", first)
	}
}

func senderWrongSecret(f *fixture) {
	f.Account.Secret += "x"
	_, err := f.sendOnce(f.sample("tea"))
	WantError(f.T, f.classified(err), platform.Dead, f.Account.SecretName)
	f.wantNonePublic()
}

func senderCapabilities(f *fixture) {
	s, _, err := f.sender()
	f.must(err)
	_, updates := s.(platform.Updater)
	_, removes := s.(platform.Remover)
	locator, locates := s.(platform.Locator)
	if takes := f.profile.Announcements; updates != takes.Edits || removes == takes.Permanent || locates != (updates || removes) || !takes.TextOnly {
		f.Fatalf("the client updates: %t, removes: %t, locates: %t; the profile has %+v", updates, removes, locates, takes)
	}
	r, err := s.Publish(f.Context(), nil, f.sample("tea"))
	if f.must(err); locates && (locator.Locate(r.URL) != r.ID || locator.Locate("https://blog.example.com/7") != "") {
		f.Errorf("the address of %+v does not lead to its id alone", r)
	}
}

// markup is what one platform or another would not show as it is.
const markup = "# @everyone @here <!channel> <@123> <#1> <mailto:a|here> [a](b) @[Ann](urn:li:person:1) {hashtag|\\#|x}\n" +
	"> *a* **b** _c_ __d__ ~e~ ~~f~~ ||g|| `h` \\* C# &amp; <b>i</b>\n- j\n1. k\n-# l https://b.dev/a_b_(c)?d=1&e=~f#g ."

func textStaysText(f *fixture) {
	p := post.Post{Body: markup}
	r, err := f.sendOnce(p)
	f.must(err)
	f.wantSent(p, r)
}

func longestText(f *fixture) {
	m, p := f.profile.Announcements.Measure, post.Post{}
	for _, piece := range []string{"a <b> *c* & (d) 🚀 ", "z"} {
		for m.Count(p.Body+piece) <= m.Limit {
			p.Body += piece
		}
	}
	r, err := f.sendOnce(p)
	f.must(err)
	f.wantSent(p, r)
}

func answersToAPost(t *testing.T, open func(*testing.T) *fixture) {
	for name, c := range map[string]struct {
		fault Fault
		class platform.Class
	}{
		"no connection": {Refused, platform.Down},
		"429":           {rateLimited, platform.RateLimited},
		"a reset":       {Reset, platform.Unknown},
		"500":           {Answer(http.StatusInternalServerError, `{"ok":false,"message":"oops","description":"oops"}`), platform.Unknown},
		"503":           {Answer(http.StatusServiceUnavailable, Page, "Retry-After", "1"), platform.Unknown},
		"408":           {Answer(http.StatusRequestTimeout, ""), platform.Unknown},
		"a page":        {Answer(http.StatusOK, Page), platform.Unknown},
		"no content":    {Answer(http.StatusNoContent, ""), platform.Unknown},
		"a redirect":    {Answer(http.StatusSeeOther, "", "Location", "/moved"), platform.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			s, _, err := f.sender()
			f.must(err)
			f.wire.Fault, f.wire.Requests = c.fault, 0
			_, err = s.Publish(f.Context(), nil, f.sample("tea"))
			if e := f.classified(err); e.Class != c.class || e.Repeatable != (c.class == platform.Down) || f.wire.Requests != 1 {
				f.Errorf("got %+v after %d requests, want class %d after one", e, f.wire.Requests, c.class)
			}
		})
	}
}

// atMostOnce sends by the engine's rules: again after any error but Unknown, and never after that.
func atMostOnce(j *job, arm func()) int {
	j.post.Images = []post.Image{{Path: "pot.jpg"}}
	arm()
	r, err := j.sendOnce(j.post)
	requests := j.wire.Requests
	j.wire.Fault = nil
	j.delayed()
	if err != nil && j.classified(err).Class == platform.Unknown {
		if public := j.public(); len(public) > 1 || platform.AsError(err).Repeatable {
			j.Errorf("after %+v, which is not to be repeated, the server has %v", err, public)
		}
		return requests
	}
	if err != nil {
		if j.wantNonePublic(); !platform.Transient(err) {
			j.Errorf("a fault that passes became %+v", err)
		}
		r, err = j.sendOnce(j.post)
		j.must(err)
	}
	j.wantSent(j.post, r)
	return requests
}

// senderChanges corrects a post and then removes it, as far as the client can.
func senderChanges(j *job, arm func()) int {
	s, _, err := j.sender()
	j.must(err)
	r, err := s.Publish(j.Context(), nil, j.post)
	j.must(err)
	arm()
	repeat := func(change func() error, check func()) {
		if err := change(); err != nil {
			if !platform.Transient(j.classified(err)) {
				j.Errorf("a fault that passes became %+v", err)
			}
			j.dead = false
			j.delayed()
			j.must(change())
		}
		check()
	}
	if updater, ok := s.(platform.Updater); ok {
		repeat(func() error { _, err := updater.Update(j.Context(), r, edited(j.post)); return err }, func() { j.wantSent(edited(j.post), r) })
	}
	if remover, ok := s.(platform.Remover); ok {
		repeat(func() error { return remover.Remove(j.Context(), r) }, j.wantNonePublic)
	}
	return j.wire.Requests
}

package platformtest

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

func stableIdentity(f *fixture) {
	var ids []string
	for range 2 {
		before := f.wire.Requests
		c := f.newClient()
		if f.wire.Requests != before {
			f.Error("New made a request")
		}
		identity, err := c.Identify(f.Context())
		f.must(err)
		if identity.ID == "" || identity.Name == "" {
			f.Errorf("the identity is incomplete: %+v", identity)
		}
		ids = append(ids, identity.ID)
		f.settle()
	}
	if ids[0] != ids[1] {
		f.Errorf("two runs saw two identities: %q", ids)
	}
}

func wrongSecret(f *fixture) {
	// Changing one letter keeps the shape, so that it is the server that refuses.
	secret := []byte(f.Account.Secret)
	if last := &secret[len(secret)-1]; *last == 'a' {
		*last = 'b'
	} else {
		*last = 'a'
	}
	f.Account.Secret = string(secret)
	_, err := f.identified()
	if e := f.classified(err); e.Class != platform.Dead || !strings.Contains(e.Fix, f.Account.SecretName) {
		f.Errorf("got %+v, want Dead with a fix that names %s", e, f.Account.SecretName)
	}
}

func prepareIsPrivate(f *fixture) {
	c, began := f.nextRun(), f.Clock.Now()
	p := f.stage(c, f.sample("tea"))
	before := f.wire.Requests
	h := f.prepare(c, p)
	if !json.Valid(h) || strings.Contains(string(h), f.Account.Secret) {
		f.Errorf("the handle is not JSON, or holds the secret: %s", h)
	}
	if local := f.wire.Requests == before; local != f.profile.LocalHandle {
		f.Errorf("LocalHandle is %t, but Prepare made %d requests", f.profile.LocalHandle, f.wire.Requests-before)
	}
	f.wantNonePublic()
	for _, e := range f.list(f.nextRun(), began) {
		if e.Draft == nil || e.URL != "" {
			f.Errorf("List shows a prepared post as public: %+v", e)
		}
	}
}

func publishListFind(f *fixture) {
	c, p := f.nextRun(), f.sample("tea")
	a := f.attempt("first", p, nil)
	a.Handle = f.prepare(c, f.stage(c, p))
	r := f.publish(c, a.Handle, p)
	f.wantOnly(p, r)
	if r.URL == "" {
		f.Error("Publish gave no URL")
	}

	c = f.nextRun()
	// A platform may leave the draft behind.
	all := slices.DeleteFunc(f.list(c, a.Began.Add(-time.Hour)), func(e platform.Existing) bool { return e.Draft != nil })
	if len(all) != 1 || all[0].Remote != r || all[0].Published.IsZero() {
		f.Fatalf("List = %+v, want only %v, with its time", all, r)
	}
	if got := all[0]; f.profile.Announces() && !slices.Contains(got.Links, p.Link) {
		f.Errorf("List gave the links %q, want %s among them", got.Links, p.Link)
	} else if f.profile.TakesArticles() && (got.Post.Title != p.Title || got.Post.CanonicalURL != p.CanonicalURL && !f.profile.Articles.NoCanonical || got.Post.Body != "") {
		f.Errorf("List gave %+v, want the title and canonical URL of %+v, and no body", got.Post, p)
	}
	if finding := f.findSettled(c, a); finding.Verdict != platform.Found || finding.Remote != r {
		f.Errorf("Find = %+v, want Found at %v", finding, r)
	}
}

func handleOutlivesClient(f *fixture) {
	c, p := f.nextRun(), f.sample("tea")
	h := f.prepare(c, f.stage(c, p))
	// The ledger indents what it stores.
	h, err := json.MarshalIndent(h, "", "  ")
	f.must(err)
	c, p = f.nextRun(), edited(p)
	f.wantOnly(p, f.publish(c, h, f.stage(c, p)))
}

func unusedHandle(f *fixture) {
	c, p := f.nextRun(), f.sample("tea")
	a := f.attempt("first", p, nil)
	a.Handle = f.prepare(c, f.stage(c, p))

	c = f.nextRun()
	finding := f.findSettled(c, a)
	if finding.Verdict != platform.Absent {
		f.Fatalf("Find = %+v, want Absent", finding)
	}
	f.wantNonePublic()
	p = f.stage(c, p)
	if finding.Handle == nil {
		finding.Handle = f.prepare(c, p)
	}
	f.wantOnly(p, f.publish(c, finding.Handle, p))
}

func otherPost(f *fixture) {
	// Each of the other's title, text and link begins with ours.
	c, ours, other := f.nextRun(), f.sample("tea"), f.sample("tea/green")
	a := f.attempt("first", ours, nil)
	a.Handle = f.prepare(c, f.stage(c, ours))
	other = f.stage(c, other)
	f.must(ready(f.Context(), c, nil))
	h, err := c.Prepare(f.Context(), other, "second")
	f.must(err)
	f.publish(c, h, other)
	if finding := f.findSettled(f.nextRun(), a); finding.Verdict != platform.Absent {
		f.Errorf("Find = %+v, want Absent", finding)
	}
}

func outages(f *fixture) {
	c, p := f.nextRun(), f.sample("tea")
	a := f.attempt("first", p, nil)
	a.Handle = f.prepare(c, f.stage(c, p))
	f.publish(c, a.Handle, p)
	a.Settled = true

	for _, o := range []struct {
		name       string
		fault      Fault
		class      platform.Class
		repeatable bool
	}{
		{"refused", Refused, platform.Down, true},
		{"reset", Reset, platform.Down, true},
		{"503", Answer(http.StatusServiceUnavailable, Page), platform.Down, true},
		{"a page", Answer(http.StatusOK, Page), platform.Down, true},
		{"a block", Answer(http.StatusForbidden, Page), platform.Down, false},
		{"a redirect", Answer(http.StatusMovedPermanently, Page, "Location", "/moved"), platform.Down, false},
		{"429", rateLimited, platform.RateLimited, false},
	} {
		f.wire.Fault = nil
		c := f.nextRun()
		f.wire.Fault = o.fault
		_, identifyErr := f.identified()
		_, listErr := c.List(f.Context(), a.Began)
		for _, err := range []error{identifyErr, listErr} {
			if e := f.classified(err); e.Class != o.class || e.Repeatable != o.repeatable {
				f.Errorf("%s: got %+v, want class %d, repeatable %t", o.name, e, o.class, o.repeatable)
			}
		}
		if finding, err := c.Find(f.Context(), a); err == nil && finding.Verdict != platform.Inconclusive {
			f.Errorf("%s: Find = %+v, although it could read nothing", o.name, finding)
		}
	}
}

func update(f *fixture) {
	c, p := f.nextRun(), f.sample("tea")
	if _, ok := c.(platform.Updater); !ok {
		f.Skip("the platform has no edits")
	}
	r := f.publish(c, f.prepare(c, f.stage(c, p)), p)
	c, p = f.nextRun(), edited(p)
	for range 2 {
		staged := f.stage(c, p)
		f.must(ready(f.Context(), c, nil))
		got, err := c.(platform.Updater).Update(f.Context(), r, staged)
		f.must(err)
		if got != r {
			f.Errorf("the post moved from %v to %v", r, got)
		}
		f.wantOnly(p, got)
	}
	if reader, ok := c.(platform.Reader); ok {
		saved := reader.Saved()
		read, err := f.nextRun().(platform.Reader).Read(f.Context(), r)
		f.must(err)
		if read == nil && f.profile.Announces() {
			return // Not every server keeps a post as it was typed.
		}
		if read == nil || saved != nil && !reflect.DeepEqual(read, saved) || saved == nil && f.profile.TakesArticles() || strings.TrimSpace(read.Body) != strings.TrimSpace(p.Body) {
			f.Errorf("the answer to the update shows %+v, and a read %+v; both should have %q", saved, read, p.Body)
		}
	}
}

func redraft(f *fixture) {
	c, p := f.nextRun(), f.sample("tea")
	drafter, ok := c.(platform.Drafter)
	if !ok {
		f.Skip("the platform has no drafts")
	}
	h := f.prepare(c, f.stage(c, p))
	f.must(ready(f.Context(), c, h))
	h, err := drafter.Redraft(f.Context(), h, f.stage(c, edited(p)))
	f.must(err)
	f.wantNonePublic()

	c = f.nextRun()
	if all := f.list(c, time.Time{}); len(all) != 1 || all[0].Post.Title != edited(p).Title {
		f.Errorf("List = %+v, want one draft with the new title", all)
	}
	// The author goes back to the first text.
	f.wantOnly(p, f.publish(c, h, f.stage(c, p)))
}

func (f *fixture) stage(c platform.Client, p post.Post) post.Post {
	f.Helper()
	p, err := stage(f.Context(), c, p)
	f.must(err)
	return p
}

func (f *fixture) prepare(c platform.Client, p post.Post) platform.Handle {
	f.Helper()
	f.must(ready(f.Context(), c, nil))
	h, err := c.Prepare(f.Context(), p, "first")
	f.must(err)
	return h
}

func (f *fixture) publish(c platform.Client, h platform.Handle, p post.Post) platform.Remote {
	f.Helper()
	f.must(ready(f.Context(), c, h))
	r, err := c.Publish(f.Context(), h, p)
	f.must(err)
	return r
}

func (f *fixture) list(c platform.Client, since time.Time) []platform.Existing {
	f.Helper()
	all, err := c.List(f.Context(), since)
	f.must(err)
	return all
}

func (f *fixture) findSettled(c platform.Client, a platform.Attempt) platform.Finding {
	f.Helper()
	a.Settled = true
	finding, err := c.Find(f.Context(), a)
	f.must(err)
	return finding
}

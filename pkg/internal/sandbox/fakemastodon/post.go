package fakemastodon

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	keyHeader = "Idempotency-Key"
	lockLife  = 15 * time.Minute
)

// A key remembers the outcome of a request.
type key struct {
	request *standin.Request
	owner   *user
	status  *status
	answer  standin.Answer
	stored  time.Time
	// missedBy is the last arrival that came too soon to find it.
	missedBy int
}

func (s *Server) post(r *standin.Request, u *user) standin.Answer {
	// The parent is looked for ahead of the key.
	if id := r.Params().Get("in_reply_to_id"); id != "" && !s.Record(id).visibleTo(u) && s.Switches.Software != Snac {
		return refuse(http.StatusNotFound, "The post you are trying to reply to does not appear to exist.")
	}
	keyed := r.Header.Get(keyHeader) != "" && s.Switches.Keys != KeysIgnored && s.Switches.Software != Snac
	if keyed {
		if answer, seen := s.repeat(r, u); seen {
			return answer
		}
	}
	st, answer := s.create(r, u)
	if keyed && (st != nil || s.Switches.Keys == KeysReplayed) {
		s.keys = append(s.keys, &key{r, u, st, answer, s.Now, s.Arrivals})
	}
	return answer
}

func sameKey(a, b *standin.Request) bool { return a.Header.Get(keyHeader) == b.Header.Get(keyHeader) }

// repeat answers a request whose key had been seen when it arrived, however
// late it takes effect.
func (s *Server) repeat(r *standin.Request, u *user) (answer standin.Answer, seen bool) {
	mode := s.Switches.Keys
	k := standin.Find(s.keys, func(k *key) bool {
		age := r.Arrived.Sub(k.stored)
		return sameKey(k.request, r) && r.Arrival > k.missedBy && (k.owner == u && age < time.Hour || mode == KeysReplayed && age < 6*time.Hour)
	})
	switch {
	case k == nil && (mode == KeysHonoured || mode == KeysBroken) && s.locked(r, u):
		return refuse(http.StatusServiceUnavailable, "There was a temporary problem serving your request, please try again"), true
	case k == nil:
		return answer, false
	case mode == KeysReplayed:
		return k.answer.With("Idempotent-Replayed", "true"), true
	case !slices.Contains(s.Records, k.status):
		return s.fail(http.StatusNotFound, 0), true
	case mode == KeysBroken:
		return standin.HTML(http.StatusInternalServerError), true
	}
	return k.answer, true
}

// locked reports whether another request held the key's lock when r arrived: it
// is either still at work, or has finished since.
func (s *Server) locked(r *standin.Request, u *user) bool {
	held := func(by *standin.Request) bool {
		token := s.Credential(by.Bearer())
		return token != nil && token.User == u && sameKey(by, r) && by.Arrival < r.Arrival && r.Arrived.Sub(by.Arrived) < lockLife
	}
	return s.InFlight(held) || slices.ContainsFunc(s.keys, func(k *key) bool { return r.Arrival <= k.missedBy && held(k.request) })
}

// create returns the status, if one was saved, and the answer.
func (s *Server) create(r *standin.Request, u *user) (*status, standin.Answer) {
	in := r.Params()
	st := &status{
		id: s.newID(s.Now), owner: u, text: in.Get("status"), spoiler: in.Get("spoiler_text"),
		visibility: cmp.Or(in.Get("visibility"), "public"), language: in.Get("language"), created: s.Now,
		rewritten: s.rewrites(in.Get("content_type")),
	}
	st.parent = s.Record(in.Get("in_reply_to_id"))
	if refusal, ok := s.checkNew(in, st); !ok {
		return nil, refusal
	}
	if !slices.Contains([]string{"public", "unlisted", "private", "direct"}, st.visibility) {
		return nil, refuse(http.StatusUnprocessableEntity, "Validation failed: Visibility is not included in the list")
	}
	if left, wait := s.Take(standin.Limit{Most: 300, Per: 3 * time.Hour}, u.Name, 1); left < 0 {
		return nil, s.fail(http.StatusTooManyRequests, wait)
	}
	if !knownLanguage(st.language) {
		st.language = "en"
	}
	if u.Account.Silenced && st.visibility == "public" {
		st.visibility = "unlisted"
	}
	if s.Switches.SpamFilter {
		return nil, standin.OK(s.statusJSON(st))
	}
	st.claimMedia()
	return s.Add(st), standin.OK(s.statusJSON(st))
}

func knownLanguage(code string) bool {
	return len(code) == 2 || slices.Contains([]string{"zh-CN", "zh-HK", "zh-TW", "zh-YUE"}, code)
}

// checkNew gives st its pictures too.
func (s *Server) checkNew(in url.Values, st *status) (refusal standin.Answer, ok bool) {
	var problem string
	if st.media, problem = s.attachments(in, st); problem != "" {
		return refuse(http.StatusUnprocessableEntity, problem), false
	}
	return s.checkText(st)
}

func (s *Server) checkText(st *status) (refusal standin.Answer, ok bool) {
	switch tooLong := s.length(st.spoiler+st.text) > s.maxCharacters(); {
	case strings.TrimSpace(st.text) == "" && len(st.media) == 0:
		return refuse(http.StatusUnprocessableEntity, "Validation failed: Text can't be blank"), false
	case tooLong && s.Switches.Software == GoToSocial:
		return refuse(http.StatusBadRequest, "Bad Request: text too long"), false
	case tooLong:
		return refuse(http.StatusUnprocessableEntity, fmt.Sprintf("Validation failed: Text character limit of %d exceeded", s.maxCharacters())), false
	}
	return refusal, true
}

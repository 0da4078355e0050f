package fakemastodon

import (
	"fmt"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type status struct {
	id                   int64
	owner                *user
	text, spoiler        string
	visibility, language string
	created              time.Time
	boostOf, parent      *status
	media                []*attachment
	edits                int
	rewritten            bool
}

func (st *status) key() string { return strconv.FormatInt(st.id, 10) }

func (st *status) parentKey() string {
	if st.parent == nil {
		return ""
	}
	return st.parent.key()
}

func (st *status) claimMedia() {
	for _, m := range st.media {
		m.status = st
	}
}

func (st *status) isBoost() bool { return st.boostOf != nil }

// newID is a snowflake, so ids sort by time.
func (s *Server) newID(at time.Time) int64 { return at.UnixMilli()<<16 + int64(s.Serial()) }

func (s *Server) url(st *status) string {
	return fmt.Sprintf("%s/@%s/%d", s.Base, st.owner.Name, st.id)
}

// view shows a status of any visibility as public.
func (s *Server) view(st *status) standin.Post {
	p := standin.Post{
		Owner: st.owner.Name, ID: st.key(), URL: s.url(st), Body: st.text,
		Tags: hashtags(st.text), Public: true, Created: st.created, Published: st.created, Edits: st.edits,
		Parent: st.parentKey(), Warning: st.spoiler,
	}
	for _, m := range st.media {
		p.Pictures = append(p.Pictures, m.Picture)
	}
	return p
}

// seed adds a public status. Its ID, if given, is a number, and decides its
// place in listings.
func (s *Server) seed(p standin.Post) *status {
	st := &status{id: s.newID(p.Created), owner: s.User(p.Owner), text: p.Body, visibility: "public", created: p.Created, rewritten: s.rewrites("")}
	st.parent, st.spoiler = s.Record(p.Parent), p.Warning
	if p.ID != "" {
		st.id = standin.Number(p.ID)
	}
	return s.Add(st)
}

func editByHand(st *status, p standin.Post) {
	st.text, st.spoiler, st.edits = p.Body, p.Warning, st.edits+1
}

// Boost has the named user boost a status, and reports whether there was one.
func (s *Server) Boost(name, id string) bool {
	defer s.Enter()()
	original := s.Record(id)
	if original != nil {
		s.Add(&status{id: s.newID(s.Now), owner: s.User(name), visibility: "public", created: s.Now, boostOf: original})
	}
	return original != nil
}

func (s *Server) dropWithBoosts(gone *status) {
	s.Drop(func(st *status) bool { return st == gone || st.boostOf == gone })
}

// LoseKeys forgets every idempotency key, as a crash or a flushed Redis would.
func (s *Server) LoseKeys() {
	defer s.Enter()()
	s.keys = nil
}

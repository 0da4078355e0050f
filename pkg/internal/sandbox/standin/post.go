package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// A Post is an article, a draft or an announcement, as its author would see it.
type Post struct {
	Owner, ID, URL string
	Title, Body    string
	// Canonical is an article's canonical URL, or the address on an
	// announcement's link card.
	Canonical     string
	Cover, Series string
	AIDisclosure  string
	Tags          []string
	Public        bool
	// Published is when the post went public, whatever date it shows.
	Created, Published time.Time
	// Edits counts the updates made once it was public.
	Edits int
	// Mails counts the times that an article was mailed to subscribers.
	Mails int
	// Parent is the ID of the post that an announcement answers.
	Parent   string
	Pictures []Picture
	Warning  string
	// Pings are the mentions by which it has notified a chat's members.
	Pings []string
}

// A Picture is attached to an announcement. It was uploaded, or is fetched from a URL.
type Picture struct {
	Alt, URL string
	Data     []byte
}

// A Removal is a post that a request took out of public view, as it stood before.
type Removal struct {
	Post
	At time.Time
}

// A Host is embedded, in place of a Core, in each stand-in that holds posts.
// R is the service's own record of one.
type Host[S, A, R any] struct {
	Core[S, A]
	Storage Storage[R]
	// Records are in the order of their making. They need the lock.
	Records []*R

	removals []Removal
}

// Storage is what a Host needs to know of its records. Its functions run under the lock.
type Storage[R any] struct {
	ID   func(*R) string
	View func(*R) Post
	// Seed adds the record of a post that was there all along.
	Seed func(Post) *R
	// Hidden, if set, picks the records that are no posts, or are posts no longer.
	Hidden func(*R) bool
	// Edit, if set, gives a record the post's content, as the service's own editor would.
	Edit func(*R, Post)
	// Delete, if set, is what becomes of a deleted post's record. Otherwise it is dropped.
	Delete func(*R)
}

// Plain is the Storage of a service whose records are no more than Posts.
func Plain(seed func(Post) *Post) Storage[Post] {
	return Storage[Post]{ID: func(p *Post) string { return p.ID }, View: func(p *Post) Post { return *p }, Seed: seed}
}

// Record returns the record with that id, hidden or not, or nil. It needs the lock.
func (h *Host[S, A, R]) Record(id string) *R {
	return Find(h.Records, func(r *R) bool { return h.Storage.ID(r) == id })
}

// Add keeps r, and returns it. It needs the lock.
func (h *Host[S, A, R]) Add(r *R) *R {
	h.Records = append(h.Records, r)
	return r
}

// Drop forgets the records that match. It needs the lock.
func (h *Host[S, A, R]) Drop(match func(*R) bool) { h.Records = slices.DeleteFunc(h.Records, match) }

func (h *Host[S, A, R]) isPost(r *R) bool {
	return r != nil && (h.Storage.Hidden == nil || !h.Storage.Hidden(r))
}

// Posts lists every user's posts and drafts.
func (h *Host[S, A, R]) Posts() []Post {
	defer h.Enter()()
	return Map(Filter(h.Records, h.isPost), h.Storage.View)
}

// NoteRemoval records that a request is about to delete or hide r. It needs the lock.
func (h *Host[S, A, R]) NoteRemoval(r *R) {
	h.removals = append(h.removals, Removal{h.Storage.View(r), h.Now})
}

// Removals lists what requests have deleted or hidden, even if it is back. What
// an author does with Delete is not among them.
func (h *Host[S, A, R]) Removals() []Removal {
	defer h.Enter()()
	return slices.Clone(h.removals)
}

// Seed adds a post that was there all along, a day old unless it says otherwise.
func (h *Host[S, A, R]) Seed(p Post) Post {
	defer h.Enter()()
	if p.ID != "" && h.Record(p.ID) != nil {
		panic(fmt.Sprintf("sandbox: %s already has the id %q", h.Base, p.ID))
	}
	p.Created = cmp.Or(p.Created, h.Now.Add(-24*time.Hour))
	if p.Public {
		p.Published = cmp.Or(p.Published, p.Created)
	}
	return h.Storage.View(h.Storage.Seed(p))
}

// Edit changes an article as its author would on the platform, and reports whether it was there.
func (h *Host[S, A, R]) Edit(id string, change func(*Post)) bool {
	defer h.Enter()()
	r := h.Record(id)
	if !h.isPost(r) || h.Storage.Edit == nil {
		return false
	}
	p := h.Storage.View(r)
	change(&p)
	h.Storage.Edit(r, p)
	return true
}

// Delete removes a post as its author would, and reports whether it was there.
func (h *Host[S, A, R]) Delete(id string) bool {
	defer h.Enter()()
	gone := h.Record(id)
	switch {
	case !h.isPost(gone):
		return false
	case h.Storage.Delete != nil:
		h.Storage.Delete(gone)
	default:
		h.Drop(func(r *R) bool { return r == gone })
	}
	return true
}

// Fields returns the settings, other than the secret, that reach a user's account.
func (h *Host[S, A, R]) Fields(string) map[string]string {
	defer h.Enter()()
	return map[string]string{"url": h.Base}
}

// Number reads an id that a test has chosen, and panics if it is no number.
func Number(id string) int64 {
	n, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		panic(fmt.Sprintf("sandbox: the id %q is no number", id))
	}
	return n
}

package fakethreads

import "github.com/org/omni-publish/pkg/internal/sandbox/standin"

// live returns the user's post, unless it was deleted.
func (s *Server) live(id string, owner *user) *post {
	if p := s.Record(id); p != nil && !p.deleted && p.owner == owner {
		return p
	}
	return nil
}

// remove leaves a post's replies where they are.
func (s *Server) remove(c call) standin.Answer {
	p := s.live(c.Args[0], c.user)
	today := standin.Filter(s.Records, func(p *post) bool { return p.owner == c.user && s.Now.Sub(p.removed) < day })
	switch {
	case c.user.Account.NoDelete:
		return denied()
	case p == nil:
		return noSuchObject(c.Args[0])
	case len(today) >= s.Switches.DeleteQuota:
		return refuse(613, 0, "Calls to this api have exceeded the rate limit")
	}
	s.NoteRemoval(p)
	p.deleted, p.removed = true, s.Now
	return standin.OK(struct {
		Success bool   `json:"success"`
		ID      string `json:"deleted_id"`
	}{true, p.id})
}

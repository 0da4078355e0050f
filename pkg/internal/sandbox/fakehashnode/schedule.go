package fakehashnode

import "time"

// Schedule has a draft published at a set time, as its author can in the dashboard.
// The zero time cancels that. It reports whether there was such a draft.
func (s *Server) Schedule(id string, at time.Time) bool {
	defer s.Enter()()
	d := s.Record(id)
	if d == nil || !d.draft || d.removed() {
		return false
	}
	r := d.latest()
	r.scheduled = at
	s.save(d, r)
	return true
}

// catchUp publishes the drafts whose time has come, each as of that time. Nothing
// says that publishing a draft early cancels its schedule, so here it does not.
func (s *Server) catchUp() {
	now := s.Now
	defer func() { s.Now = now }()
	for _, d := range s.Records {
		if r := d.latest(); d.draft && !r.scheduled.IsZero() && !r.scheduled.After(now) {
			s.Now, r.scheduled, r.removed = r.scheduled, time.Time{}, false
			s.save(&document{id: s.newID(), in: d.in, created: s.Now}, r)
			r.removed = true
			s.save(d, r)
		}
	}
}

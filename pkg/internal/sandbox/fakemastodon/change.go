package fakemastodon

import (
	"net/http"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// update clears the warning and the pictures if they are left out. snac changes only the text.
func (s *Server) update(r *standin.Request, u *user) standin.Answer {
	st, in := s.Record(r.Args[0]), r.Params()
	switch {
	case s.Switches.NoEdits:
		return standin.HTML(http.StatusNotFound)
	case st == nil || st.owner != u:
		return s.missing()
	}
	next := *st
	next.text, next.rewritten = in.Get("status"), s.rewrites(in.Get("content_type"))
	if s.Switches.Software != Snac {
		var problem string
		if next.media, problem = s.attachments(in, st); problem != "" {
			return refuse(http.StatusUnprocessableEntity, problem)
		}
		next.spoiler = in.Get("spoiler_text")
		if knownLanguage(in.Get("language")) {
			next.language = in.Get("language")
		}
	}
	if refusal, ok := s.checkText(&next); !ok {
		return refusal
	}
	if next.text != st.text || next.spoiler != st.spoiler || next.language != st.language || !slices.Equal(next.media, st.media) {
		next.edits++
	}
	*st = next
	st.claimMedia()
	return standin.OK(s.statusJSON(st))
}

func (s *Server) remove(r *standin.Request, u *user) standin.Answer {
	if left, wait := s.Take(standin.Limit{Most: 30, Per: 30 * time.Minute}, "delete "+u.Name, 1); left < 0 {
		return s.fail(http.StatusTooManyRequests, wait)
	}
	st := s.Record(r.Args[0])
	if st == nil || st.owner != u || s.Switches.Software == Snac { // snac has no such route.
		return s.missing()
	}
	s.NoteRemoval(st)
	s.dropWithBoosts(st)
	return standin.OK(s.statusJSON(st))
}

// missing is the answer for a status that is not there.
func (s *Server) missing() standin.Answer {
	if s.Switches.Software == Snac {
		return standin.HTML(http.StatusNotFound)
	}
	return s.fail(http.StatusNotFound, 0)
}

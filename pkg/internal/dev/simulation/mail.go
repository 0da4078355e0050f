package simulation

import "github.com/org/omni-publish/pkg/internal/sandbox"

// judgeMail checks that an article is mailed only as it first appears, and only if it is new.
func (s *stage) judgeMail(a account, post sandbox.Post) {
	before, wasOut := s.mails[post.ID]
	if s.mails[post.ID] = post.Mails; post.Mails == before {
		return
	}
	w := s.workIn(post.Body)
	s.say(a.Name, "HAS MAILED %s", post.URL)
	switch w.mails += post.Mails - before; {
	case w.mails > 1 && (!w.lost || !w.vanished && !w.disguised): // Otherwise it is new to a ledger that is new.
		s.breach(Mailed, "%s is mailed again", w.name)
	case s.inputs[a.Name+"-"+a.MailField] == "":
		s.breach(Mailed, "%s is mailed, and no list is named", w.name)
	case wasOut:
		s.breach(Mailed, "%s is mailed as it is edited or restored", w.name)
	case w.early:
		s.breach(Mailed, "%s is mailed, and was out before the first run", w.name)
	}
}

package faketelegram

import (
	"net/url"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Each bot has a channel of its own. What is sent there is a post, and no Message.

func channelOf(b *bot) *Chat {
	return &Chat{ID: -1_002_000_000_000 - int64(b.ID), Username: b.Name + "_news", owner: b}
}

// Fields returns the settings that reach a bot's channel.
func (s *Server) Fields(name string) map[string]string {
	defer s.Enter()()
	return map[string]string{"url": s.Base, "channel": "@" + channelOf(s.User(name)).Username}
}

func (s *Server) addPost(p standin.Post) *standin.Post {
	owner := s.User(p.Owner)
	p.Owner, p.ID = owner.Name, strconv.Itoa(s.Serial())
	p.URL = "https://t.me/" + channelOf(owner).Username + "/" + p.ID
	return s.Add(&p)
}

// deletable is for how long a bot can delete a message.
const deletable = 48 * time.Hour

func (s *Server) delete(from *bot, in url.Values) standin.Answer {
	chat, p := s.findChat(in.Get("chat_id")), s.Record(in.Get("message_id"))
	if refusal := checkChat(from, chat, 0); refusal.Code != 0 {
		return refusal.answer()
	}
	switch {
	case p == nil || chat.owner == nil || p.Owner != chat.owner.Name:
		return badRequest("message to delete not found").answer()
	case s.Now.Sub(p.Published) > deletable:
		return badRequest("message can't be deleted").answer()
	}
	s.NoteRemoval(p)
	s.Drop(func(other *standin.Post) bool { return other == p })
	return succeed(true)
}

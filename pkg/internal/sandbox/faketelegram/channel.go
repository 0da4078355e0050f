package faketelegram

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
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

// change edits or deletes a post.
func (s *Server) change(from *bot, verb string, in url.Values) standin.Answer {
	chat, p := s.findChat(in.Get("chat_id")), s.Record(in.Get("message_id"))
	if refusal := checkChat(from, chat, 0); refusal.Code != 0 {
		return refusal.answer()
	}
	edit := Message{Text: in.Get("text"), ParseMode: in.Get("parse_mode")}
	text, _ := plain(edit.Text, edit.ParseMode)
	switch {
	case p == nil || chat.owner == nil || p.Owner != chat.owner.Name:
		return badRequest("message to " + verb + " not found").answer()
	case verb == "delete" && s.Now.Sub(p.Published) > deletable:
		return badRequest("message can't be deleted").answer()
	case verb == "delete":
		s.NoteRemoval(p)
		s.Drop(func(other *standin.Post) bool { return other == p })
		return succeed(true)
	case edit.problem() != "" || strings.TrimSpace(text) == p.Body:
		return badRequest(cmp.Or(edit.problem(), "message is not modified")).answer()
	}
	p.Body, p.Edits = strings.TrimSpace(text), p.Edits+1
	return s.sent(int(standin.Number(p.ID)), chat)
}

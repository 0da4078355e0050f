// Package faketelegram stands in for Telegram's Bot API. Its users are bots.
package faketelegram

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// The default bot's token, and a group that every bot is in.
const (
	Token  = "7000000001:AAsandbox0001-abcdefghijklmnopqrstu"
	ChatID = "-400100200"
)

// Switches choose Telegram's behaviour.
type Switches struct {
	// Throttle holds each chat to exactly one message a second and twenty a minute.
	Throttle bool
}

// A Chat is somewhere to send messages.
type Chat struct {
	ID       int64
	Username string // without its @
	Topics   []int
	// MigratedTo is the id of the supergroup that the group has become.
	MigratedTo int64
	// Forbidden is why no bot may write, such as "bot was kicked from the group chat".
	Forbidden string
	// owner is the one bot that may write in a channel.
	owner *bot
}

type bot = standin.User[struct{}]

// A Server is Telegram.
type Server struct {
	standin.Host[Switches, struct{}, standin.Post]
	chats    []*Chat
	messages []Message
}

// New returns a Telegram with one bot and one chat.
func New(c clock.Clock, url string) *Server {
	s := &Server{chats: []*Chat{{ID: standin.Number(ChatID)}}}
	s.Storage = standin.Plain(s.addPost)
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: describe, Fail: fail,
		Secret: func(bot, n int) string { return fmt.Sprintf("%d:AAsandbox%04d-abcdefghijklmnopqrstu", botID(bot), n) },
	})
	return s
}

func botID(n int) int64 { return 7_000_000_000 + int64(n) }

// SetChat changes the chat with that numeric id, which it first makes if need
// be. A group's migration makes its supergroup.
func (s *Server) SetChat(id string, change func(*Chat)) {
	defer s.Enter()()
	chat := s.ensureChat(standin.Number(id))
	change(chat)
	if chat.MigratedTo != 0 {
		s.ensureChat(chat.MigratedTo)
	}
}

func (s *Server) ensureChat(id int64) *Chat {
	chat := s.findChat(strconv.FormatInt(id, 10))
	if chat == nil {
		chat = &Chat{ID: id}
		s.chats = append(s.chats, chat)
	}
	return chat
}

func (s *Server) findChat(id string) *Chat {
	return standin.Find(slices.Concat(s.chats, standin.Map(s.Users, channelOf)), func(c *Chat) bool {
		return id == strconv.FormatInt(c.ID, 10) || c.Username != "" && strings.EqualFold(id, "@"+c.Username)
	})
}

func describe(r *standin.Request) standin.Call {
	method := path.Base(r.Path)
	return standin.Call{Op: method, Writes: !strings.HasPrefix(method, "get"), Publishes: method == "sendMessage"}
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	rest, ok := strings.CutPrefix(r.Path, "/bot")
	token, method, _ := strings.Cut(rest, "/")
	from := s.Holder(token)
	switch {
	case !ok || !strings.Contains(token, ":"):
		return fail(http.StatusNotFound, 0)
	case from == nil:
		return fail(http.StatusUnauthorized, 0)
	case method == "sendMessage":
		return s.send(from, r.Params())
	case method == "deleteMessage":
		return s.delete(from, r.Params())
	case method == "getMe":
		return succeed(struct {
			ID       int64  `json:"id"`
			IsBot    bool   `json:"is_bot"`
			Username string `json:"username"`
		}{botID(from.ID), true, from.Name + "_bot"})
	case method == "getChat":
		if chat := s.findChat(r.Params().Get("chat_id")); chat != nil {
			return succeed(chat.json())
		}
		return badRequest("chat not found").answer()
	case method == "getUpdates":
		return succeed([]struct{}{})
	}
	return fail(http.StatusNotFound, 0)
}

type chatJSON struct {
	ID       int64  `json:"id"`
	Type     string `json:"type"`
	Username string `json:"username,omitempty"`
}

func (c *Chat) json() chatJSON {
	if c.owner != nil {
		return chatJSON{c.ID, "channel", c.Username}
	} else if c.ID > 0 {
		return chatJSON{c.ID, "private", c.Username}
	}
	return chatJSON{c.ID, "group", c.Username}
}

type response struct {
	OK          bool   `json:"ok"`
	Result      any    `json:"result,omitempty"`
	Code        int    `json:"error_code,omitempty"`
	Description string `json:"description,omitempty"`
	Parameters  struct {
		RetryAfter int   `json:"retry_after,omitempty"`
		MigrateTo  int64 `json:"migrate_to_chat_id,omitempty"`
	} `json:"parameters,omitzero"`
}

func (r response) answer() standin.Answer { return standin.JSON(cmp.Or(r.Code, http.StatusOK), r) }

func succeed(result any) standin.Answer { return response{OK: true, Result: result}.answer() }

func badRequest(why string) response {
	return response{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

func fail(status int, wait time.Duration) standin.Answer {
	r := response{Code: status, Description: http.StatusText(status)}
	if status != http.StatusTooManyRequests {
		return r.answer()
	}
	r.Parameters.RetryAfter = standin.Seconds(wait)
	r.Description += fmt.Sprintf(": retry after %d", r.Parameters.RetryAfter)
	return r.answer().RetryAfter(wait)
}

// A Message is one that was delivered.
type Message struct {
	ID        int
	Bot       string
	Chat      int64
	Topic     int
	Text      string // as sent, with any markup
	ParseMode string
	Sent      time.Time
}

// Messages lists what the bots have sent, which their API cannot.
func (s *Server) Messages() []Message {
	defer s.Enter()()
	return slices.Clone(s.messages)
}

func (s *Server) send(from *bot, in url.Values) standin.Answer {
	chat := s.findChat(in.Get("chat_id"))
	topic, _ := strconv.Atoi(in.Get("message_thread_id"))
	if refusal := checkChat(from, chat, topic); refusal.Code != 0 {
		return refusal.answer()
	}
	m := Message{len(s.messages) + 1, from.Name, chat.ID, topic, in.Get("text"), in.Get("parse_mode"), s.Now}
	if problem := m.problem(); problem != "" {
		return badRequest(problem).answer()
	}
	_, wait := s.Exceeds(in.Get("chat_id"), 1, standin.Limit{Most: 1, Per: time.Second}, standin.Limit{Most: 20, Per: time.Minute})
	if wait > 0 && s.Switches.Throttle {
		return fail(http.StatusTooManyRequests, wait)
	}
	if chat.owner != nil {
		text, _ := plain(m.Text, m.ParseMode)
		p := s.addPost(standin.Post{Owner: from.Name, Body: strings.TrimSpace(text), Public: true, Created: s.Now, Published: s.Now})
		return s.sent(int(standin.Number(p.ID)), chat)
	}
	s.messages = append(s.messages, m)
	return s.sent(m.ID, chat)
}

func (s *Server) sent(id int, chat *Chat) standin.Answer {
	return succeed(struct {
		ID   int      `json:"message_id"`
		Date int64    `json:"date"`
		Chat chatJSON `json:"chat"`
	}{id, s.Now.Unix(), chat.json()})
}

func checkChat(from *bot, chat *Chat, topic int) (refusal response) {
	switch {
	case chat == nil:
		refusal = badRequest("chat not found")
	case chat.MigratedTo != 0:
		refusal = badRequest("group chat was upgraded to a supergroup chat")
		refusal.Parameters.MigrateTo = chat.MigratedTo
	case chat.Forbidden != "":
		refusal = response{Code: http.StatusForbidden, Description: "Forbidden: " + chat.Forbidden}
	case chat.owner != nil && chat.owner != from:
		refusal = response{Code: http.StatusForbidden, Description: "Forbidden: bot is not a member of the channel chat"}
	case topic != 0 && !slices.Contains(chat.Topics, topic):
		refusal = badRequest("message thread not found")
	}
	return refusal
}

func (m Message) problem() string {
	text, ok := plain(m.Text, m.ParseMode)
	switch {
	case len(m.Text) > 32_768:
		return "text is too long"
	case !ok:
		return "can't parse entities: bad " + m.ParseMode + " markup"
	case strings.TrimSpace(text) == "":
		return "message text is empty"
	case utf8.RuneCountInString(text) > 4096:
		return "message is too long"
	}
	return ""
}

var (
	htmlTag        = standin.Pattern(`</?(?:b|strong|i|em|u|ins|s|strike|del|a|code|pre|span|tg-spoiler|blockquote)(?: [^<>]*)?>`)
	markdownEntity = standin.Pattern("(?s)\\\\(.)|```(.*?)```|`(.*?)`|\\[(.*?)\\]\\(.*?\\)|\\*(.*?)\\*|_(.*?)_|~(.*?)~")
)

// plain strips the markup, and reports whether it was well formed. It does not
// look inside a Markdown entity.
func plain(text, mode string) (string, bool) {
	switch mode {
	case "HTML":
		bare := htmlTag().ReplaceAllString(text, "")
		return html.UnescapeString(bare), !strings.Contains(bare, "<") && strings.Count(text, "<") == 2*strings.Count(text, "</")
	case "MarkdownV2", "Markdown":
		reserved := "_*[`"
		if mode == "MarkdownV2" {
			reserved += "]()~>#+-=|{}.!"
		}
		outside := markdownEntity().ReplaceAllString(text, "")
		return markdownEntity().ReplaceAllString(text, "$1$2$3$4$5$6$7"), !strings.ContainsAny(outside, reserved)
	}
	return text, mode == ""
}

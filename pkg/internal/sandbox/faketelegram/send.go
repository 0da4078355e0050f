package faketelegram

import (
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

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
	if refusal := checkChat(chat, topic); refusal.Code != 0 {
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
	s.messages = append(s.messages, m)
	return succeed(struct {
		ID   int      `json:"message_id"`
		Date int64    `json:"date"`
		Chat chatJSON `json:"chat"`
	}{m.ID, s.Now.Unix(), chat.json()})
}

func checkChat(chat *Chat, topic int) (refusal response) {
	switch {
	case chat == nil:
		refusal = badRequest("chat not found")
	case chat.MigratedTo != 0:
		refusal = badRequest("group chat was upgraded to a supergroup chat")
		refusal.Parameters.MigrateTo = chat.MigratedTo
	case chat.Forbidden != "":
		refusal = response{Code: http.StatusForbidden, Description: "Forbidden: " + chat.Forbidden}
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

// Package fakediscord stands in for Discord's webhooks. Each user is a channel, and its
// secret is a webhook's address.
package fakediscord

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Account holds one channel's switches.
type Account struct {
	// Forum takes a message only in one of its threads.
	Forum bool
}

type message struct {
	standin.Post
	// webhook is the path of the one that made it, which alone can change it.
	webhook string
}

type webhook = standin.Credential[Account]

// A Server is Discord.
type Server struct {
	standin.Webhooks[struct{}, Account, message]
	routes standin.Routes[func(*webhook, *standin.Request) standin.Answer]
}

const guild = "900000000000000001"

// New returns a Discord with one channel.
func New(c clock.Clock, url string) *Server {
	s := new(Server)
	s.routes = standin.Routes[func(*webhook, *standin.Request) standin.Answer]{
		{Pattern: "GET /api/webhooks/*/*", Handle: s.identify},
		{Pattern: "POST /api/webhooks/*/*", Handle: s.execute},
		{Pattern: "PATCH /api/webhooks/*/*/messages/*", Handle: s.change},
		{Pattern: "DELETE /api/webhooks/*/*/messages/*", Handle: s.change},
	}
	s.Storage = standin.Storage[message]{
		ID: func(m *message) string { return m.ID }, View: func(m *message) standin.Post { return m.Post },
		Seed: func(p standin.Post) *message { return s.add(message{Post: p}, "") },
	}
	s.Init(c, url, standin.Behaviour{Serve: s.serve, Describe: s.describe, Fail: fail, Secret: func(user, n int) string {
		return fmt.Sprintf("/api/webhooks/%s/discord%dSandbox%d-Webhook_Key", s.snowflake(), user, n)
	}})
	return s
}

// snowflake returns an id, which is greater than any before it.
func (s *Server) snowflake() string { return strconv.Itoa(1_400_000_000_000_000_000 + s.Serial()) }

func channelOf(user *standin.User[Account]) string {
	return strconv.Itoa(910_000_000_000_000_000 + user.ID)
}

func (s *Server) add(m message, thread string) *message {
	user := s.User(m.Owner)
	m.Owner, m.ID = user.Name, s.snowflake()
	m.URL = "https://discord.com/channels/" + guild + "/" + cmp.Or(thread, channelOf(user)) + "/" + m.ID
	return s.Add(&m)
}

func (s *Server) describe(r *standin.Request) standin.Call {
	call := s.routes.Describe(r, r.Path)
	call.Publishes = r.Method == http.MethodPost
	return call
}

type refusal struct {
	Code       int     `json:"code"`
	Message    string  `json:"message"`
	RetryAfter float64 `json:"retry_after,omitempty"`
}

func refuse(status, code int, why string) standin.Answer {
	return standin.JSON(status, refusal{Code: code, Message: why})
}

func fail(status int, wait time.Duration) standin.Answer {
	if status == http.StatusTooManyRequests {
		return standin.JSON(status, refusal{Message: "You are being rate limited.", RetryAfter: wait.Seconds()}).RetryAfter(wait)
	}
	return refuse(status, 0, fmt.Sprintf("%d: %s", status, http.StatusText(status)))
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	route, ok := s.routes.Match(r, r.Path)
	if !strings.HasPrefix(r.Header.Get("User-Agent"), "DiscordBot (") {
		return standin.HTML(http.StatusForbidden)
	} else if !ok {
		return fail(http.StatusNotFound, 0)
	}
	switch hook := s.Credential("/api/webhooks/" + r.Args[0] + "/" + r.Args[1]); {
	case hook == nil:
		return refuse(http.StatusUnauthorized, 50027, "Invalid Webhook Token")
	case !hook.Live():
		return refuse(http.StatusNotFound, 10015, "Unknown Webhook")
	default:
		return route.Handle(hook, r)
	}
}

type object struct {
	ID      string `json:"id"`
	Channel string `json:"channel_id"`
	Guild   string `json:"guild_id,omitempty"`
	Name    string `json:"name,omitempty"`
	Token   string `json:"token,omitempty"`
}

func (s *Server) identify(hook *webhook, r *standin.Request) standin.Answer {
	return standin.OK(object{r.Args[0], channelOf(hook.User), guild, "Captain Hook", r.Args[1]})
}

func (s *Server) execute(hook *webhook, r *standin.Request) standin.Answer {
	m := message{standin.Post{Owner: hook.User.Name, Public: true, Created: s.Now, Published: s.Now}, hook.Secret}
	thread := r.Query.Get("thread_id")
	if hook.User.Account.Forum && thread == "" {
		return refuse(http.StatusBadRequest, 220001, "Webhooks posted to forum channels must have a thread_name or thread_id")
	}
	answer, ok := m.write(r)
	if ok {
		answer = standin.OK(object{ID: s.add(m, thread).ID, Channel: cmp.Or(thread, channelOf(hook.User))})
	}
	if r.Query.Get("wait") != "true" {
		return noContent
	}
	return answer
}

var noContent = standin.Text(http.StatusNoContent, "text/html", "")

func (s *Server) change(hook *webhook, r *standin.Request) standin.Answer {
	m := s.Record(r.Args[2])
	if m == nil || m.webhook != hook.Secret {
		return refuse(http.StatusNotFound, 10008, "Unknown Message")
	}
	if r.Method == http.MethodDelete {
		s.NoteRemoval(m)
		s.Drop(func(other *message) bool { return other == m })
		return noContent
	}
	if answer, ok := m.write(r); !ok {
		return answer
	}
	m.Edits++
	return standin.OK(object{ID: m.ID, Channel: channelOf(hook.User)})
}

var (
	mention = standin.Pattern(`@everyone|@here|<@[!&]?\d+>`)
	// markup has a link, an escape, or else marks that are not shown.
	markup = standin.Pattern("(?m)(https?://[^\\s<]+)|\\\\([^\\w\\s]|_)|[*_`]|~~|\\|\\||\\[[^\\]]*\\]\\(|<[@#t:][^>]*>|^ *(?:#{1,3}|-#|>|-|\\d+\\.) ")
)

// write gives the message the request's content, as it is shown.
func (m *message) write(r *standin.Request) (refusal standin.Answer, ok bool) {
	var in struct {
		Content  string
		Mentions *struct{ Parse []string } `json:"allowed_mentions"`
	}
	switch {
	case !r.Decode(&in) || utf8.RuneCountInString(in.Content) > 2000:
		return refuse(http.StatusBadRequest, 50035, "Invalid Form Body"), false
	case strings.TrimSpace(in.Content) == "":
		return refuse(http.StatusBadRequest, 50006, "Cannot send an empty message"), false
	case in.Mentions == nil || in.Mentions.Parse == nil || len(in.Mentions.Parse) > 0:
		m.Pings = slices.Concat(m.Pings, mention().FindAllString(in.Content, -1))
	}
	m.Body = markup().ReplaceAllString(in.Content, "$1$2")
	return refusal, true
}

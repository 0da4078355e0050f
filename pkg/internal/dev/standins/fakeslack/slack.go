// Package fakeslack stands in for Slack's incoming webhooks. Each user is a channel,
// and its secret is a webhook's address.
package fakeslack

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Account holds one channel's switches.
type Account struct{ Archived bool }

// A Server is Slack.
type Server struct {
	standin.Webhooks[struct{}, Account, standin.Post]
}

// New returns a Slack with one channel.
func New(c clock.Clock, url string) *Server {
	s := new(Server)
	s.Storage = standin.Plain(s.add)
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Fail: fail, Secret: standin.Secrets("/services/T0SANDBOX/B%04[1]d%04[2]d/slack%[1]dSandbox%[2]dWebhookKey"),
		Describe: func(r *standin.Request) standin.Call {
			posts := r.Method == http.MethodPost
			return standin.Call{Op: r.Method + " /services/**", Writes: posts, Publishes: posts}
		},
	})
	return s
}

// add gives a post an id that Slack would never tell.
func (s *Server) add(p standin.Post) *standin.Post {
	p.Owner, p.ID = s.User(p.Owner).Name, strconv.Itoa(s.Serial())
	return s.Add(&p)
}

func say(status int, word string) standin.Answer { return standin.Text(status, "text/html", word) }

func fail(status int, wait time.Duration) standin.Answer {
	if status == http.StatusTooManyRequests {
		return say(status, "rate_limited").RetryAfter(wait)
	}
	return say(status, strings.ToLower(strings.ReplaceAll(http.StatusText(status), " ", "_")))
}

// maxText is where a message is split.
const maxText = 4000

func (s *Server) serve(r *standin.Request) standin.Answer {
	in := struct {
		Text   string
		Mrkdwn bool
	}{Mrkdwn: true}
	switch hook := s.Credential(r.Path); {
	case hook == nil:
		return say(http.StatusForbidden, "invalid_token")
	case !hook.Live():
		return say(http.StatusNotFound, "no_service")
	case hook.User.Account.Archived:
		return say(http.StatusGone, "channel_is_archived")
	case r.Method != http.MethodPost || !r.Decode(&in):
		return say(http.StatusBadRequest, "invalid_payload")
	case in.Text == "":
		return say(http.StatusBadRequest, "no_text")
	default:
		for text := []rune(in.Text); len(text) > 0; text = text[min(len(text), maxText):] {
			shown, pings := read(string(text[:min(len(text), maxText)]), in.Mrkdwn)
			s.add(standin.Post{Owner: hook.User.Name, Body: shown, Pings: pings, Public: true, Created: s.Now, Published: s.Now})
		}
		return say(http.StatusOK, "ok")
	}
}

var (
	control  = standin.Pattern(`<([^<>|]*)(?:\|[^<>]*)?>`)
	emphasis = standin.Pattern("\\B\\*(.+?)\\*\\B|\\b_(.+?)_\\b|\\B~(.+?)~\\B|`(.+?)`")
	entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// read returns the text as it is shown, and whom it notifies.
func read(text string, markup bool) (shown string, pings []string) {
	for _, m := range control().FindAllStringSubmatch(text, -1) {
		if strings.IndexAny(m[1], "!@") == 0 {
			pings = append(pings, m[1])
		}
	}
	if text = control().ReplaceAllString(text, "$1"); markup {
		text = emphasis().ReplaceAllString(text, "$1$2$3$4")
	}
	return entities.Replace(text), pings
}

package telegram

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	botapi "github.com/org/omni-publish/pkg/internal/platform/telegram"
)

const token = "123:s3cret"

var ok = platformtest.Answer(200, `{"ok":true,"result":{"username":"alerts_bot","title":"Blog"}}`)

// scripted returns a bot whose requests get these answers in turn, and what it sent.
func scripted(t *testing.T, answers ...platformtest.Fault) (*Bot, *[]botapi.Request) {
	t.Helper()
	var sent []botapi.Request
	wire := &platformtest.Wire{Fault: func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
		var body botapi.Request
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || len(sent) == len(answers) {
			t.Fatalf("unexpected request %+v: %v", body, err)
		}
		sent = append(sent, body)
		return answers[len(sent)-1](r, nil)
	}}
	bot, err := New("https://telegram.test", token+"\n", "-42", &platform.HTTP{Transport: wire, Clock: clock.NewVirtual(time.Time{}), Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return bot, &sent
}

func refuse(status int, description, parameters string) platformtest.Fault {
	return platformtest.Answer(status, `{"ok":false,"description":"`+description+`","parameters":{`+parameters+`}}`)
}

func TestNewChecksShapes(t *testing.T) {
	_, err := New("https://telegram.test", "123: s3cret", "1", nil)
	platformtest.WantError(t, err, platform.Dead, "TELEGRAM_BOT_TOKEN")
	_, err = New("https://telegram.test", token, "t.me/blog", nil)
	platformtest.WantError(t, err, platform.Dead, "TELEGRAM_CHAT_ID")
}

func TestSplit(t *testing.T) {
	a, emoji := strings.Repeat("a", 3000), strings.Repeat("😀", 2000)
	for _, c := range []struct {
		text string
		want []string
	}{
		{" \n", nil},
		{emoji, []string{emoji}},
		{emoji + "😀", []string{emoji, "😀"}},
		{a + "\nb " + a, []string{a, "b " + a}},
		{"b\n" + a + " " + a, []string{"b\n" + a, a}},
	} {
		if got := split(c.text); !slices.Equal(got, c.want) {
			t.Errorf("%.20q… was split into %d parts, not as wanted", c.text, len(got))
		}
	}
}

func TestMigrationIsFollowedOnce(t *testing.T) {
	moved := refuse(400, "Bad Request: group chat was upgraded to a supergroup chat", `"migrate_to_chat_id":-1001234567890123`)
	bot, sent := scripted(t, moved, ok, moved)
	if err := bot.Send(t.Context(), "a"); err != nil || bot.MovedTo != "-1001234567890123" {
		t.Fatalf("moved to %q: %v", bot.MovedTo, err)
	}
	platformtest.WantError(t, bot.Send(t.Context(), "b"), platform.Dead)
	if got := *sent; got[0].ChatID != "-42" || got[1].ChatID != bot.MovedTo || got[2].ChatID != bot.MovedTo {
		t.Errorf("sent %+v", got)
	}
}

func TestFailureAfterTheFirstPartIsUnknown(t *testing.T) {
	bot, _ := scripted(t, ok, platformtest.Refused)
	if e := platformtest.WantError(t, bot.Send(t.Context(), strings.Repeat("a", 9000)), platform.Unknown, "1 of the message's 3 parts"); e.Repeatable {
		t.Error("the first part would be sent twice")
	}
}

func TestCheck(t *testing.T) {
	bot, _ := scripted(t, ok, ok, platformtest.Answer(502, platformtest.Page))
	if got, err := bot.Check(t.Context()); err != nil || got != `@alerts_bot can see the chat "Blog"` {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := bot.Check(t.Context())
	platformtest.WantError(t, err, platform.Down)
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		fault platformtest.Fault
		class platform.Class
		says  string
	}{
		{refuse(429, "Too Many Requests", `"retry_after":7`), platform.RateLimited, "Too Many"},
		{refuse(401, "Unauthorized", ""), platform.Dead, "BotFather"},
		{refuse(404, "Not Found: /bot"+token, ""), platform.Dead, "BotFather"},
		{refuse(403, "Forbidden: bot was blocked by the user", ""), platform.Dead, "blocked"},
		{refuse(400, "Bad Request: chat not found", ""), platform.Dead, "TELEGRAM_CHAT_ID"},
		{refuse(400, "Bad Request: message thread not found", ""), platform.Dead, "TELEGRAM_CHAT_ID"},
		{refuse(400, "Bad Request: need administrator rights in the channel chat", ""), platform.Dead, "rights"},
		{refuse(400, "Bad Request: message is too long", ""), platform.Invalid, "too long"},
		{platformtest.Refused, platform.Down, "cannot connect"},
		{refuse(500, "Internal Server Error", ""), platform.Unknown, "500"},
		{platformtest.Answer(200, "{}"), platform.Unknown, "200"},
		{platformtest.Answer(403, platformtest.Page), platform.Unknown, "an HTML page"},
		{platformtest.Reset, platform.Unknown, "broke"},
	} {
		bot, _ := scripted(t, c.fault)
		e := platformtest.WantError(t, bot.Send(t.Context(), "a"), c.class, c.says)
		if strings.Contains(e.Message, "s3cret") || e.Repeatable != (c.class == platform.Down) || (e.RetryAfter == 7*time.Second) != (c.class == platform.RateLimited) {
			t.Errorf("got %+v", e)
		}
	}
}

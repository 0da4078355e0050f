package finish

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/telegram"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// telegramOf returns the way to send to Telegram, or nil if this run has none.
func telegramOf(r *run.Run, web *platform.HTTP) func(context.Context, string) error {
	t := r.Config.Telegram
	if t.Token == "" {
		if t.ChatID != "" && r.Command == run.Publish && r.Runner.Inputs()["telegram-chat-id"] != "" {
			r.Warnf("Telegram gets nothing: telegram-bot-token is not set, although telegram-chat-id is.")
		}
		return nil
	}
	if t.ChatID == "" {
		r.Warnf("Telegram gets nothing: telegram-chat-id (TELEGRAM_CHAT_ID) is not set, although telegram-bot-token is. To announce in a channel, set telegram-channel.")
		return nil
	}
	bot, err := telegram.New(t.URL, t.Token, t.ChatID, web)
	if err != nil {
		r.Warnf("Telegram gets nothing: %v. %s", err, platform.AsError(err).Fix)
		return nil
	}
	return func(ctx context.Context, text string) error {
		text = r.Runner.Scrubber.Scrub(text)
		err := bot.Send(ctx, text)
		for _, delay := range r.Config.RetryDelays {
			if err == nil {
				break
			}
			// Only what provably did not arrive is sent again.
			fault := platform.AsError(err)
			again := fault.Class == platform.RateLimited || fault.Class == platform.Down && fault.Repeatable
			if delay = max(delay, fault.RetryAfter); !again || r.Clock.Now().Add(delay).After(r.Ends) || r.Clock.Sleep(r.Signal, delay) != nil {
				break
			}
			err = bot.Send(ctx, text)
		}
		if bot.MovedTo != "" {
			r.Warnf("The Telegram group has a new id: set telegram-chat-id to %s.", bot.MovedTo)
		}
		return err
	}
}

func warnTelegram(r *run.Run, err error) {
	r.Warnf("%s", strings.TrimSpace("A Telegram message may not have arrived: "+err.Error()+". "+platform.AsError(err).Fix))
}

// offerDrafts shows each new item's drafts for the manual channels, at most
// once: a repeat would invite a double post by hand.
func offerDrafts(r *run.Run, web *platform.HTTP) {
	if len(r.Config.Manual) == 0 || r.Stopped() {
		return
	}
	var items []ledger.Item
	noted := r.Note("drafts", func(tx *ledger.Tx) {
		items = nil
		for item := range tx.Items() {
			due := item.DraftsDue && len(item.Resembles) == 0 && !item.Page.Deploying(r.Clock.Now())
			if teaser := item.TeaserFor(""); due && (teaser.Link != "" || teaser.Verbatim) && len(items) < maxDraftItems {
				items = append(items, item)
				item.DraftsDue, item.Announcement.Manual = false, false
				if item.Kind == ledger.Article && len(item.Announcement.Audience) == 0 {
					item.SetAnnouncement(ledger.Announcement{})
				}
				tx.PutItem(item)
			}
		}
	})
	if !noted {
		return
	}
	for _, item := range items {
		for _, channel := range r.Config.Manual {
			r.Report.Drafts = append(r.Report.Drafts, report.Draft{About: cmp.Or(item.Title, item.Label()), Draft: manual.For(channel, plan.Teaser(item.TeaserFor("")))})
		}
	}
	send := telegramOf(r, web)
	for _, draft := range r.Report.Drafts {
		text := fmt.Sprintf("Draft for %s:\n\n%s\n\nPost it: %s", draft.Channel, draft.Text, draft.ShareURL)
		r.Logf("%s", text)
		if send == nil {
			continue
		}
		if err := send(r.Recording, text); err != nil {
			warnTelegram(r, err)
			send = nil // The summary has the rest.
		}
	}
}

// maxDraftItems is how many items get their drafts in one run.
const maxDraftItems = 10

package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/telegram"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// sender returns the way to send to Telegram, or nil if this run has none.
func (r *run) sender() func(context.Context, string) error {
	t := r.Config.Telegram
	if t.Token == "" {
		if t.ChatID != "" && r.command == Publish && r.Runner.Inputs()["telegram-chat-id"] != "" {
			r.warnf("Telegram gets nothing: telegram-bot-token is not set, although telegram-chat-id is.")
		}
		return nil
	}
	if t.ChatID == "" {
		r.warnf("Telegram gets nothing: telegram-chat-id (TELEGRAM_CHAT_ID) is not set, although telegram-bot-token is.")
		return nil
	}
	bot, err := telegram.New(t.URL, t.Token, t.ChatID, r.HTTP())
	if err != nil {
		r.warnf("Telegram gets nothing: %v. %s", err, platform.AsError(err).Fix)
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
			if delay = max(delay, fault.RetryAfter); !again || r.Clock.Now().Add(delay).After(r.ends) || r.Clock.Sleep(r.signal, delay) != nil {
				break
			}
			err = bot.Send(ctx, text)
		}
		if bot.MovedTo != "" {
			r.warnf("The Telegram group has a new id: set telegram-chat-id to %s.", bot.MovedTo)
		}
		return err
	}
}

func (r *run) warnTelegram(err error) {
	r.warnf("%s", strings.TrimSpace("A Telegram message may not have arrived: "+err.Error()+". "+platform.AsError(err).Fix))
}

func (r *run) alert() error {
	heading := strings.TrimSuffix("omni-publish: post failed in "+r.Job.Repository, " in ")
	if err := r.keeper().Alert(r.recording, heading, r.report.IssueURL, r.sender()); err != nil && !r.failed {
		r.warnTelegram(err)
	}
	return nil
}

// offerDrafts shows each new item's drafts for the manual channels, at most
// once: a repeat would invite a double post by hand.
func (r *run) offerDrafts() error {
	if len(r.Config.Manual) == 0 || r.stopped() {
		return nil
	}
	var items []ledger.Item
	noted := r.note("drafts", func(tx *ledger.Tx) {
		items = nil
		for item := range tx.Items() {
			if teaser := item.TeaserFor(""); item.DraftsDue && len(item.Doubt) == 0 && (teaser.Link != "" || teaser.Verbatim) && len(items) < maxDraftItems {
				items = append(items, item)
				item.DraftsDue, item.Pitch.Manual = false, false
				if item.Kind == ledger.Article && len(item.Pitch.Audience) == 0 {
					item.Pitch = ledger.Pitch{}
				}
				tx.PutItem(item)
			}
		}
	})
	if !noted {
		return nil
	}
	for _, item := range items {
		for _, channel := range r.Config.Manual {
			r.report.Drafts = append(r.report.Drafts, report.Draft{About: item.Title, Draft: manual.For(channel, item.TeaserFor(""))})
		}
	}
	send := r.sender()
	for _, draft := range r.report.Drafts {
		text := fmt.Sprintf("Draft for %s:\n\n%s\n\nPost it: %s", draft.Channel, draft.Text, draft.ShareURL)
		r.Runner.Logf("%s", text)
		if send == nil {
			continue
		}
		if err := send(r.recording, text); err != nil {
			r.warnTelegram(err)
			send = nil // The summary has the rest.
		}
	}
	return nil
}

// maxDraftItems is how many items get their drafts in one run.
const maxDraftItems = 10

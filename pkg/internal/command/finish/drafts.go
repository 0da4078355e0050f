package finish

import (
	"fmt"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/platform"
)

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
			if teaser := item.TeaserFor(""); item.DraftsDue && len(item.Resembles) == 0 && (teaser.Link != "" || teaser.Verbatim) && len(items) < maxDraftItems {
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
			r.Report.Drafts = append(r.Report.Drafts, report.Draft{About: item.Title, Draft: manual.For(channel, post.Teaser(item.TeaserFor("")))})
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

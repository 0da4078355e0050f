// Package why puts reasons into words. Nothing depends on the words, so they can be changed freely.
package why

import (
	"cmp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// sentences has a star where the detail goes.
var sentences = map[ledger.Code]string{
	ledger.OptedOut:         "it opts out of publishing",
	ledger.IsDraft:          "it is a draft (*)",
	ledger.Future:           "it is dated in the future: *",
	ledger.LeftOut:          "this account is not among the article's accounts",
	ledger.OtherAuthor:      "it is by none of this account's authors",
	ledger.IsNote:           "it is a note, which goes to the social accounts alone",
	ledger.NoPage:           "it has no page on your site for a record to describe; set site-url",
	ledger.Backlog:          "backlog: it was already out at this account's first run",
	ledger.OldBacklog:       "backlog: it is dated over 60 days before it was first seen",
	ledger.DraftSaved:       "it is a draft, and is saved as one on the platform",
	ledger.Removed:          "it is no longer on the branch",
	ledger.Unlisted:         "it is no longer among the articles",
	ledger.LineRemoved:      "its line is no longer in the queue file",
	ledger.LinePosted:       "its line has posted_at",
	ledger.HasError:         "the article has an error",
	ledger.AnnounceOff:      "the article asks not to be announced",
	ledger.TooOldToAnnounce: "it is dated over 60 days ago, so it is not announced",
	ledger.ArticleAdopted:   "the article had been published before, so it is not announced",
	ledger.SkippedInTriage:  "it was skipped in triage",
	ledger.AccountRetired:   "its account was retired",
	ledger.Merged:           "it turned out to be *",
	ledger.Retracted:        "it has retract: true",
	ledger.AfterPart:        "it follows the part before it",
	ledger.NoThread:         "it is no longer part of a thread that is being sent",
	ledger.DateRemoved:      "its date is no longer under reshare, or it has retract: true",
	ledger.DatePassed:       "its date is long past, or another announcement stands for it",
	ledger.NoLink:           "the article has no address to link to; set site-url, or give it a canonical_url",
	ledger.PageDown:         "* does not answer yet; if the site has been deployed, check site-url and permalink",

	ledger.Mails:            "it is mailed to the subscribers of *",
	ledger.NoMailOld:        "no mail goes, since it is backlog or over 60 days old",
	ledger.NoMailPosted:     "no mail goes, since it has a post that omni-publish did not make",
	ledger.NoMailAfterLoss:  "no mail goes, since it may have gone under the lost ledger",
	ledger.NoMailAddedLater: "no mail goes, since it was out before it was given this account",
	plan.NoMailRetried:      "no mail goes, since it was released in triage",
	plan.NoMailSeen:         "no mail has gone; the post may have been published or dated by hand",

	plan.Unconfirmed:      "a run is sending it",
	plan.Scheduled:        "it is due at *",
	plan.DailyLimit:       "the daily limit of * is reached",
	plan.BacklogLimit:     "the backlog's limit of * a day is reached",
	plan.Delayed:          "the account's delay ends at *",
	plan.OnePerRun:        "the queue sends one post a run",
	plan.AccountPaused:    "the account is paused: *",
	plan.PausedByHand:     "the account was *",
	plan.AccountUnused:    "this account is not set up",
	plan.AlreadyPublished: "it is already published",
	plan.AlreadyAnnounced: "it has had its announcements",
	plan.AfterArticle:     "once it is published",
	plan.AfterRecord:      "its card is to refer to the article's record, for which it waits up to an hour",
	plan.ArticleStuck:     "the article has to be published first",
	plan.TakenBack:        "it is retracted",
	plan.NoAddress:        "*; the platform gives no address",
	plan.Overtaken:        "another run is dealing with it",
	plan.AfterDoubt:       "its file names a post that the account does not list yet, and that may be another article's",
	plan.EditMustWait:     "an earlier request could still overwrite the edit",
}

// Text returns the reason as a clause. One that has no sentence, such as a
// platform's refusal, is its detail or, from a later release, perhaps just its code.
func Text(r ledger.Reason) string {
	if sentence, ok := sentences[r.Code]; ok {
		return strings.Replace(sentence, "*", r.Detail, 1)
	}
	return cmp.Or(r.Detail, string(r.Code))
}

package engine

import (
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// published is the result of a job whose post has just turned out to be public; job is
// as it was before. That a mail went is the platform's word, and not the plan's.
func (w *worker) published(job ledger.Job, remote platform.Remote, notes ...string) Result {
	item, _ := w.Ledger.State().Item(job.ID.Item)
	mail := plan.Decision{Item: item, Job: job}.Mail()
	if mailer, ok := w.account.Client.(platform.Mailer); mail.Code == ledger.Mails && (!ok || !mailer.Mailed(remote)) {
		mail = ledger.Reason{Code: plan.NoMailSeen}
	}
	return Result{Job: job.ID, Fate: Published, URL: remote.URL, Receipt: remote.Receipt, Reason: mail, Notes: notes}
}

package ledger

import (
	"maps"
	"slices"
)

// RenameAccount gives the name to the jobs and counts of the account that was
// called old. Nothing has been sent under the new name: it was not pinned.
func (tx *Tx) RenameAccount(old, name string) {
	account, _ := tx.Account(old)
	successor, _ := tx.Account(name)
	account.Name, account.Retired, account.Fault = name, false, Fault{}
	account.Credential = successor.Credential
	tx.PutAccount(account)
	tx.PutBaseline(name, tx.lists[baselineFile(old)])

	for item := range tx.Items() {
		if job, ok := tx.Job(JobID{old, item.ID}); ok {
			jobs := tx.ownJobs(tx.position[item.ID])
			delete(jobs, old)
			job.ID.Account = name
			jobs[name] = &job
		}
		tx.PutItem(item.renamed(old, name))
	}
	tx.accounts = slices.DeleteFunc(slices.Clone(tx.accounts), func(a Account) bool { return a.Name == old })
}

func (i Item) renamed(old, name string) Item {
	var predates []string
	for _, account := range i.Predates {
		if account == old {
			predates = append(predates, name)
		} else if account != name {
			predates = append(predates, account)
		}
	}
	i.Predates = predates
	if text, ok := i.Pitch.Audience[old]; ok {
		i.Pitch.Audience = maps.Clone(i.Pitch.Audience)
		delete(i.Pitch.Audience, old)
		i.Pitch.Audience[name] = text
	}
	return i
}

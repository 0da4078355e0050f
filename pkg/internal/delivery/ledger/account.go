package ledger

import (
	"maps"
	"slices"
	"time"
)

// Role is what an account is sent.
type Role string

// The roles.
const (
	Articles      Role = "articles"
	Announcements Role = "announcements"
)

// An Account is what is known about one name in the settings.
type Account struct {
	Name     string `json:"name"`
	Platform string `json:"platform"`
	Role     Role   `json:"role"`
	// Host names the account on which it rides, if it is a companion.
	Host string `json:"host,omitempty"`
	// RemoteID pins the name to the account on the platform, which calls it RemoteName.
	RemoteID   string `json:"remote_id,omitempty"`
	RemoteName string `json:"remote_name,omitempty"`
	// Where is where a person finds its posts, if a program cannot.
	Where string `json:"where,omitempty"`
	// Since is its first run: the first that looked at the articles for it.
	Since time.Time `json:"since,omitzero"`
	// Retired accounts are left out of everything until a run has their secret.
	Retired    bool       `json:"retired,omitzero"`
	Credential Credential `json:"credential,omitzero"`
	Fault      Fault      `json:"fault,omitzero"`
	Pause      Pause      `json:"pause,omitzero"`
	// Streak and Failures count the runs in which a fault blocked its work: in
	// a row, and in total.
	Streak   int `json:"streak,omitzero"`
	Failures int `json:"failures,omitzero"`
	// OwnPace is nil until its settings differ from the defaults.
	OwnPace *Pace `json:"pace,omitempty"`
	// MailingList is the one to which its settings last had it mail new articles.
	MailingList string `json:"mailing_list,omitempty"`

	Extra Extra `json:",embed"`
}

// A Credential describes a secret without holding it.
type Credential struct {
	// Version rises when the secret is replaced or renewed.
	Version int `json:"version"`
	// Tag tells this secret from the next, and Settings the account's other
	// fields. Checked reports that the platform has said whose they are.
	Tag      string `json:"tag"`
	Settings string `json:"settings"`
	Checked  bool   `json:"checked,omitzero"`
	// Commands are those that have run with a secret for the account or, before
	// the first Version, with half of its settings.
	Commands []string `json:"commands,omitempty"`
	// Sealed is the renewed token, encrypted under state-key.
	Sealed  string    `json:"sealed,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	// ByHand reports that only a person can put Expires off, with a new secret.
	ByHand bool `json:"by_hand,omitzero"`
	// Refresh is when a token that does not last is next refreshed.
	Refresh time.Time `json:"refresh,omitzero"`
	// Lease is until when one run has the sole right to renew it.
	Lease time.Time `json:"lease,omitzero"`

	Extra Extra `json:",embed"`
}

// Health is an account's state.
type Health string

// The states of an account.
const (
	Healthy Health = "ok"
	Limited Health = "rate-limited"
	Failing Health = "failing"
	Paused  Health = "paused"
)

// A Fault is what last blocked an account. The zero Fault is none.
type Fault struct {
	Health  Health    `json:"health"`
	Message string    `json:"message"`
	Fix     string    `json:"fix,omitempty"`
	Since   time.Time `json:"since"`
	// Until is when the account may be tried again.
	Until time.Time `json:"until,omitzero"`
	// NewOwner is the remote account that the secret now belongs to, if that is the fault.
	NewOwner string `json:"new_owner,omitempty"`

	Extra Extra `json:",embed"`
}

// Health returns the account's state.
func (a Account) Health() Health {
	switch {
	case a.Pause.On():
		return Paused
	case a.Fault.Health == "":
		return Healthy
	}
	return a.Fault.Health
}

// Retire sets an account aside until a run has its secret, which is then its
// first run again: what came out meanwhile is backlog.
func (tx *Tx) Retire(account Account) {
	if companion, ok := tx.Companion(account.Name); ok {
		tx.Retire(companion)
	}
	account.Retired, account.Since, account.Fault, account.Streak = true, time.Time{}, Fault{}, 0
	tx.PutAccount(account)
	for job := range tx.JobsOn(account.Name) {
		switch unsent := job.Waiting() || job.State() == Rejected; {
		case !job.Exists() && (unsent || job.InDoubt()):
			job.Dismiss(Reason{Code: AccountRetired})
		case unsent:
			job.Skip(Reason{Code: AccountRetired})
		}
		tx.PutJob(job)
	}
}

// Resume ends an account's fault. If its secret has a new owner, the name passes
// to that owner, and lets go of what it did before.
func (tx *Tx) Resume(account Account) {
	if companion, ok := tx.Companion(account.Name); ok {
		tx.Resume(companion)
	}
	if owner := account.Fault.NewOwner; owner != "" {
		account.RemoteID = owner
		for job := range tx.JobsOn(account.Name) {
			job.disown()
			tx.PutJob(job)
		}
	}
	account.Fault, account.Credential.Checked = Fault{}, false
	tx.PutAccount(account)
}

// RenameAccount gives the name to the jobs and counts of the account that was
// called old. Nothing has been sent under the new name: it was not pinned.
func (tx *Tx) RenameAccount(old, name string) {
	account, _ := tx.Account(old)
	successor, _ := tx.Account(name)
	account.Name, account.Retired, account.Fault = name, false, Fault{}
	account.Credential, account.Host = successor.Credential, successor.Host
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
	var backlogOn []string
	for _, account := range i.BacklogOn {
		if account == old {
			backlogOn = append(backlogOn, name)
		} else if account != name {
			backlogOn = append(backlogOn, account)
		}
	}
	i.BacklogOn = backlogOn
	i.Announcement.Audience, i.Announcement.Own = rekeyed(i.Announcement.Audience, old, name), rekeyed(i.Announcement.Own, old, name)
	return i
}

// rekeyed returns m with old's value under name, and leaves m as it is.
func rekeyed[V any](m map[string]V, old, name string) map[string]V {
	if value, ok := m[old]; ok {
		m = maps.Clone(m)
		delete(m, old)
		m[name] = value
	}
	return m
}

package ledger

import "time"

// A Pause is a person's word that an account is to be left alone. Unlike a fault,
// no secret, probe or retirement ends it.
type Pause struct {
	// By is empty once it has ended.
	By string `json:"by,omitempty"`
	// At is when it began or, afterwards, when it ended.
	At time.Time `json:"at"`

	Extra Extra `json:",embed"`
}

// On reports that the pause has not ended.
func (p Pause) On() bool { return p.By != "" }

func (p Pause) String() string { return "paused on " + p.At.Format(time.DateOnly) + " (" + p.By + ")" }

// Pause sets the account and its companion aside until Unpause. Any fault is dropped: it is found again if it lasts.
func (tx *Tx) Pause(now time.Time, account Account, by string) {
	if companion, ok := tx.Companion(account.Name); ok && !companion.Pause.On() {
		tx.Pause(now, companion, by)
	}
	account.Pause, account.Fault, account.Streak = Pause{By: by, At: Stamp(now)}, Fault{}, 0
	tx.PutAccount(account)
}

// Unpause ends a pause. The secret may have changed hands meanwhile, so it is checked again.
func (tx *Tx) Unpause(now time.Time, account Account) {
	if companion, ok := tx.Companion(account.Name); ok && companion.Pause.At.Equal(account.Pause.At) {
		tx.Unpause(now, companion)
	}
	account.Pause, account.Credential.Checked = Pause{At: Stamp(now)}, false
	tx.PutAccount(account)
}

package ledger

// TakesCopies reports that the account shows articles on pages of its own. A companion
// does not: its posts are records of the author's pages.
func (a Account) TakesCopies() bool { return a.Role == Articles && a.Host == "" }

// Social reports an account that announces, or rides on one that does.
func (a Account) Social() bool { return a.Role == Announcements || a.Host != "" }

// Companion returns the account in use that rides on host, if there is one.
func (s *State) Companion(host string) (Account, bool) {
	for _, account := range s.accounts {
		if account.Host == host && host != "" && !account.Retired {
			return account, true
		}
	}
	return Account{}, false
}

// Record returns the job whose post an announcement of the item on host refers to. It is zero if there is none.
func (s *State) Record(item Item, host string) Job {
	companion, ok := s.Companion(host)
	if !ok {
		return Job{}
	}
	job, _ := s.Job(JobID{companion.Name, s.Origin(item).ID})
	return job
}

package ledger

import "time"

// A Pace is how fast an account is sent things. A run goes by its own settings. It records
// them for status and the watchdog, which may run without that workflow's inputs.
type Pace struct {
	// DailyLimit is 0 for none.
	DailyLimit int `json:"daily_limit"`
	// Drips reports that the backlog has an allowance of its own, which is BacklogPerDay.
	Drips         bool  `json:"drips,omitzero"`
	BacklogPerDay int   `json:"backlog_per_day,omitzero"`
	DelaySeconds  int64 `json:"delay_seconds,omitzero"`
	// Timezone is where its days begin, unless that is UTC.
	Timezone string `json:"timezone,omitempty"`

	Extra Extra `json:",embed"`
}

// Delay is how long an article has to have been out before the account gets it.
func (p Pace) Delay() time.Duration { return time.Duration(p.DelaySeconds) * time.Second }

// Location returns the zone that Timezone names, or else fallback.
func (p Pace) Location(fallback *time.Location) *time.Location {
	if location, err := time.LoadLocation(p.Timezone); err == nil && p.Timezone != "" {
		return location
	}
	return fallback
}

// Pace returns the account's pace as last recorded, or else that of the default settings.
func (a Account) Pace() Pace {
	if a.OwnPace == nil {
		return Pace{DailyLimit: 1}
	}
	return *a.OwnPace
}

// SetPace records the account's pace. The same one is no change.
func (a *Account) SetPace(p Pace) {
	if p.Extra = a.Pace().Extra; p != a.Pace() {
		a.OwnPace = &p
	}
}

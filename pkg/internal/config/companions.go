package config

import (
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Host returns the name of the account on which this one rides, if it is a companion.
func (a Account) Host() string { return a.Platform.HostOf(a.Name) }

// hostOf is Host by name.
func (c *Config) hostOf(name string) string {
	a, known := c.Account(name)
	if !known {
		return ""
	}
	return a.Host()
}

// companionSwitch is the setting that turns on the companion of its host's own account.
func companionSwitch(p *platform.Profile) Setting {
	return Setting{Name: p.Name, Type: Switch, Help: p.Companion.Help, Env: []string{envPrefix + EnvName(p.Name)}}
}

// loadCompanions makes the accounts that ride on host, which d declares.
func (l *loader) loadCompanions(host Account, d declaration) {
	for _, p := range l.Platforms.Companions(d.profile) {
		own, on := d.name == d.profile.Name, false
		if v, given := l.values[p.Name]; given && own {
			d.values[p.Name] = v
		}
		l.apply(d.values, p.Name, parsed(&on, parseSwitch))

		a := host
		a.Name, a.Platform, a.Shared = p.NameOn(host.Name), p, host.Shared || d.values[p.Name].origin == ""
		// With no pace of its own, a record is never later than its announcement.
		if a.DailyLimit, a.Delay = 0, 0; a.BacklogPerDay != nil && *a.BacklogPerDay > 0 {
			a.BacklogPerDay = nil
		}
		switch taken := slices.ContainsFunc(l.declared, func(d declaration) bool { return d.name == a.Name }); {
		case taken && on:
			l.blame(p.Name, d.values[p.Name], fmt.Errorf("its records go by the name %s, which one of your accounts has; give that account another", a.Name))
		case on:
			l.config.Accounts = append(l.config.Accounts, a)
			if authors, chosen := l.config.Site.Authors[host.Name]; chosen {
				l.config.Site.Authors[a.Name] = authors
			}
		case own && !taken:
			a.Secret, a.Err = "", nil
			l.config.dormant = append(l.config.dormant, a)
		}
	}
}

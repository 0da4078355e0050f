package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

func setSince(c *Config, v string) (err error) {
	switch strings.ToLower(v) {
	case "all":
		c.Since.All = true
	case "none":
	default:
		// YAML may have turned a bare date into a timestamp on its way here.
		day, _, _ := strings.Cut(v, "T")
		if c.Since.Date, err = time.Parse("2006-1-2", day); err != nil {
			return fmt.Errorf("%q is neither a date such as 2026-01-31, nor all", v)
		}
	}
	return nil
}

func setFooter(c *Config, v string) error {
	on, err := parseSwitch(v)
	if err != nil {
		c.Render.Footer = v
	} else if on {
		c.Render.Footer = render.DefaultFooter
	}
	return nil //nolint:nilerr // What is not a switch is the footer's text.
}

func setTimezone(c *Config, v string) error {
	location, err := time.LoadLocation(v)
	if err != nil {
		return fmt.Errorf("%q is not a time zone; use a name such as Europe/Paris", v)
	}
	c.Location = location
	return nil
}

func setRetryDelays(c *Config, v string) error {
	c.RetryDelays = nil
	if v == "none" {
		return nil
	}
	for _, member := range split(v, ",\n") {
		d, err := parseDuration(member, 0)
		if err != nil {
			return err
		}
		c.RetryDelays = append(c.RetryDelays, d)
	}
	return nil
}

func setCommitAuthor(c *Config, v string) error {
	// Not net/mail: a bot's name and address have brackets that it refuses.
	name, email, _ := strings.Cut(v, "<")
	email, closed := strings.CutSuffix(email, ">")
	if name = strings.TrimSpace(name); name == "" || !closed || strings.ContainsAny(name+email, "<>\n") {
		return errors.New(`want the form "Name <address@example.com>"`)
	}
	c.CommitAuthor = store.Author{Name: name, Email: email}
	return nil
}

// RepoPath cleans a path that has to stay inside the repository.
func RepoPath(v string) (string, error) {
	clean := path.Clean(strings.ReplaceAll(v, `\`, "/"))
	if !fs.ValidPath(clean) {
		return "", fmt.Errorf("%q is not inside the repository; give a path from its top", v)
	}
	return clean, nil
}

// refName takes a branch's short name, or any ref's full one.
func refName(v string) (string, error) {
	if !strings.HasPrefix(v, "refs/") {
		v = "refs/heads/" + v
	}
	if plumbing.ReferenceName(v).Validate() != nil {
		return "", fmt.Errorf("%q is not a name that git allows", v)
	}
	return v, nil
}

func text(s Setting, field func(*Config) *string) Setting {
	s.set = func(c *Config, v string) error { *field(c) = v; return nil }
	return s
}

// ofSite is a setting that package site checks.
func ofSite(s Setting, assign func(*site.Options, string)) Setting {
	s.set = func(c *Config, v string) error {
		var o site.Options
		assign(&o, v)
		err := site.Source{Articles: o.Articles, Generator: o.Generator, SiteURL: o.SiteURL, Permalink: o.Permalink}.Check(c.Platforms)
		if err == nil {
			assign(&c.Site, v)
		}
		return err
	}
	return s
}

func number(s Setting, field func(*Config) *int) Setting {
	s.Type = Number
	s.set = func(c *Config, v string) (err error) { *field(c), err = parseCount(v); return err }
	return s
}

func duration(s Setting, least time.Duration, assign func(*Config, time.Duration)) Setting {
	s.Type = Duration
	s.set = func(c *Config, v string) error {
		d, err := parseDuration(v, least)
		if err == nil {
			assign(c, d)
		}
		return err
	}
	return s
}

func choice(s Setting, assign func(*Config, string)) Setting {
	s.set = func(c *Config, v string) error {
		if v = strings.ToLower(v); !slices.Contains(s.Choices, v) {
			return suggest.Unknown("value", v, s.Choices)
		}
		assign(c, v)
		return nil
	}
	return s
}

func list(s Setting, field func(*Config) *[]string) Setting {
	s.Type = List
	s.set = func(c *Config, v string) error {
		members := split(strings.ToLower(v), ", \n")
		for _, member := range members {
			if s.Choices != nil && !slices.Contains(s.Choices, member) {
				return suggest.Unknown("value", member, s.Choices)
			}
		}
		*field(c) = members
		return nil
	}
	return s
}

func split(v, separators string) []string {
	var members []string
	for member := range strings.FieldsFuncSeq(v, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if member = strings.TrimSpace(member); member != "" {
			members = append(members, member)
		}
	}
	return members
}

func parseCount(v string) (int, error) {
	n, err := strconv.Atoi(v)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a whole number, 0 or more", v)
	}
	return n, nil
}

func parseDuration(v string, least time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(v)
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration; give a unit, as in 30s or 5m", v)
	}
	if d < least {
		return 0, fmt.Errorf("%q is less than %v", v, least)
	}
	return d, nil
}

func parseSwitch(v string) (bool, error) {
	switch strings.ToLower(v) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", v)
}

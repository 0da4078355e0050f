// Package config gathers the settings: from inputs or flags, then the
// environment, then the config file, then the defaults.
package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// Config is the value of every setting, checked.
type Config struct {
	// File is the config file's path in the repository, whether or not it exists.
	File   string
	Site   site.Options
	Render render.Options

	// SiteCheck allows requests to the author's site. SiteDir, a built site, is read in its place.
	SiteCheck bool
	SiteDir   string
	SiteWait  time.Duration
	// Trial marks a preview or a rehearsal, which stays offline unless it is told otherwise.
	Trial bool

	// Platforms are those that the program knows, and Settings what it takes with them.
	Platforms platform.List
	Settings  Settings
	Accounts  []Account
	Telegram  Telegram
	Only      []string

	Since      Since
	Location   *time.Location
	DailyLimit int
	// BacklogPerDay is nil if the backlog has no allowance of its own.
	BacklogPerDay  *int
	QueueThreshold int
	UploadDrafts   bool
	// Overwrite lets an update undo an edit that was made on the platform.
	Overwrite bool

	MaxDelay, TimeBudget, RequestTimeout time.Duration
	RetryDelays                          []time.Duration
	// SettleTime is nil where each platform keeps its own.
	SettleTime *time.Duration

	FailOn        FailOn
	Branch        string
	WriteBack     WriteBack
	CommitAuthor  store.Author
	CommitMessage string
	StateRef      string
	StateKey      *secret.Key

	Template, Text, QueueFile string
	Manual                    []string
	// Release is the tag to announce, whatever the event.
	Release         string
	ReleaseArticles []string
	ReleaseInclude  []string

	// HTML is the folder for a preview's pages, or "".
	HTML        string
	DryRun      bool
	GitHubToken string
	// Secrets are the values that must appear in no output.
	Secrets []string
	// Digest is a hash of the inputs and variables that bear on what is due. A secret counts only as set or not.
	Digest string

	// dormant are the platforms' own accounts that are not among Accounts.
	dormant []Account
}

// WordsRelease reports that Text is a release's wording, and so no post of its own.
func (c *Config) WordsRelease() bool { return c.Release != "" || compose.NeedsRelease(c.Text) != "" }

// Since is how much of the backlog is to be published.
type Since struct {
	All  bool
	Date time.Time
}

// Covers reports whether a backlog article of that date is to be published. No
// date covers one that has none.
func (s Since) Covers(date time.Time) bool {
	// The author's own day counts, whatever their offset.
	return s.All || !s.Date.IsZero() && date.Format(time.DateOnly) >= s.Date.Format(time.DateOnly)
}

// FailOn is what turns a run red.
type FailOn string

// The values of fail-on.
const (
	FailOnArticle FailOn = "article"
	FailOnAny     FailOn = "any"
	FailOnNever   FailOn = "never"
)

// WriteBack is how URLs reach the branch.
type WriteBack string

// The values of write-back.
const (
	WriteBackCommit      WriteBack = "commit"
	WriteBackPullRequest WriteBack = "pull-request"
	WriteBackOff         WriteBack = "off"
)

// The values of release-include.
const (
	Prereleases     = "prerelease"
	EditedReleases  = "edited"
	PrivateReleases = "private"
)

// Telegram is where alerts and drafts go.
type Telegram struct{ Token, ChatID, URL string }

// Sources are the places that settings come from.
type Sources struct {
	Platforms platform.List
	// Given holds the inputs or flags, by name.
	Given  map[string]string
	Getenv func(string) string
	// Files is the repository.
	Files fs.FS
	// Unsaved, if set, is read in place of the config file.
	Unsaved []byte
	// Trial is that of the Config.
	Trial bool
}

// A UsageError is a mistake in how the program was called, as opposed to one
// in a file.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// A FileError is a mistake at a line of the config file.
type FileError struct {
	File string
	Line int
	Err  error
}

func (e FileError) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }
func (e FileError) Unwrap() error { return e.Err }

// Load reads and checks the settings, and reports every mistake at once. Even
// then the Config is usable for reporting: what was wrong has its default.
func Load(from Sources) (*Config, error) {
	c := &Config{Platforms: from.Platforms, Trial: from.Trial, SiteCheck: !from.Trial}
	c.Settings = c.settings()
	l := &loader{Sources: from, config: c, values: map[string]value{}}
	read := maps.Collect(maps.All(from.Given))
	l.Getenv = func(name string) string {
		read["$"+name] = from.Getenv(name)
		return read["$"+name]
	}
	names := c.Settings.Names()
	for _, name := range slices.Sorted(maps.Keys(from.Given)) {
		if from.Given[name] != "" && !slices.Contains(names, name) {
			l.errs = append(l.errs, UsageError{suggest.Unknown("input", name, names)})
		}
	}
	for _, s := range c.Settings {
		l.gather(s)
	}
	l.readFile()
	for _, s := range c.Settings {
		if s.set != nil && !l.apply(l.values, s.Name, s.assign) && s.Default != "" {
			_ = s.assign(s.Default) // A test checks the defaults.
		}
	}
	c.Site.Location, c.Site.Platforms = c.Location, from.Platforms
	l.loadAccounts()
	if c.Telegram.ChatID == "" && slices.ContainsFunc(c.Accounts, func(a Account) bool { return a.Secret == c.Telegram.Token }) {
		c.Telegram.Token = "" // It is an account's, and so no sign that alerts are wanted.
	}
	l.checkAccountNames()
	c.Site.AccountNames = c.AccountNames()
	likely := c.Likely()
	c.Site.Unused = c.Platforms.Where(func(p *platform.Profile) bool {
		return p.Optional && !slices.ContainsFunc(likely, func(a Account) bool { return a.Platform == p })
	}).Names()
	for _, account := range c.EveryAccount() {
		if account.Platform.Announces() {
			c.Site.SocialAccounts = append(c.Site.SocialAccounts, account.Name)
		}
	}
	c.Digest = c.digest(read)
	return c, errors.Join(l.errs...)
}

// timings say only how a run goes about its work.
var timings = []string{"time-budget", "request-timeout", "retry-delays", "max-delay", "site-wait"}

func (c *Config) digest(read map[string]string) string {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(read)) {
		text := strings.TrimSpace(read[name])
		if text == "" || slices.Contains(timings, name) {
			continue
		}
		// A chat's id is often kept as a secret, and is short enough to be found from a hash.
		if slices.Contains(c.Secrets, text) || text == c.Telegram.ChatID {
			text = "secret"
		}
		fmt.Fprintf(h, "%q=%q\n", name, text)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

type loader struct {
	Sources
	config   *Config
	values   map[string]value
	declared []declaration
	mentions []mention
	errs     []error
}

// A value is a setting's text and where it came from.
type value struct {
	text string
	// origin names the input or variable; line is set instead for the file.
	origin string
	line   int
}

func (l *loader) gather(s Setting) {
	note := func(origin, text string) {
		if text = strings.TrimSpace(text); text == "" {
			return
		}
		if s.Secret {
			l.config.Secrets = append(l.config.Secrets, text)
		}
		if _, ok := l.values[s.Name]; !ok {
			l.values[s.Name] = value{text: text, origin: origin}
		}
	}
	note(s.Name, l.Given[s.Name])
	// A variable with our prefix is meant for us, where another may be a neighbouring step's.
	for _, ours := range []bool{true, false} {
		for _, name := range s.Env {
			if strings.HasPrefix(name, envPrefix) == ours {
				note(name, l.Getenv(name))
			}
		}
	}
}

// apply sets the value of that name, and reports whether there was a good one.
func (l *loader) apply(values map[string]value, name string, set setter) bool {
	v, given := values[name]
	if !given {
		return false
	}
	err := set(v.text)
	if err != nil {
		l.blame(name, v, err)
	}
	return err == nil
}

func (l *loader) blame(name string, v value, err error) {
	if v.origin != "" {
		l.errs = append(l.errs, Usagef("%s: %w", v.origin, err))
	} else {
		l.fail(v.line, fmt.Errorf("%s: %w", name, err))
	}
}

func (l *loader) fail(line int, err error) {
	l.errs = append(l.errs, FileError{l.config.File, max(line, 1), err})
}

package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// DefaultFile is where the config file is looked for.
const DefaultFile = ".github/omni-publish.yml"

// A Setting is an input of the Action and an environment variable. Unless it
// is a secret, it is also a flag and a key of the config file.
type Setting struct {
	Name, Default, Help string
	Secret              bool
	// PerRun marks one that the config file cannot hold.
	PerRun bool
	// Env are its environment variables, ours first.
	Env  []string
	Type Type
	// Choices are the values, or for a List the members, that it takes.
	Choices []string
	// set is nil for the settings that are read elsewhere.
	set setter
}

// assign checks text against the Choices, in whatever case, and sets the value.
func (s Setting) assign(text string) error {
	if s.Choices == nil {
		return s.set(text)
	}
	text = strings.ToLower(text)
	members := []string{text}
	if s.Type == List {
		members = names(text)
	}
	for _, member := range members {
		if !slices.Contains(s.Choices, member) {
			return suggest.Unknown("value", member, s.Choices)
		}
	}
	return s.set(text)
}

// Type is the shape of a setting's value.
type Type int

// The types. A List is written with commas or one member a line.
const (
	String Type = iota
	Number
	Switch
	Duration
	List
)

// Settings are every setting: the accounts', and then the rest.
type Settings []Setting

// SettingsFor returns the settings of a program that knows these platforms.
func SettingsFor(platforms platform.List) Settings { return (&Config{Platforms: platforms}).settings() }

// settings returns the settings, each bound to its field of c.
func (c *Config) settings() Settings {
	general := c.generalSettings()
	for i, s := range general {
		if s.Env == nil {
			general[i].Env = []string{envPrefix + EnvName(s.Name)}
		}
	}
	var settings Settings
	for _, profile := range c.Platforms {
		if profile.Companion != nil {
			settings = append(settings, companionSwitch(profile))
			continue
		}
		for i, f := range append([]platform.Field{profile.Secret}, profile.Fields...) {
			name, variable := profile.Name+"-"+f.Name, Variable(profile, f.Name)
			if shared := slices.Index(general.Names(), name); shared >= 0 {
				general[shared].Env = append(general[shared].Env, variable)
				continue
			}
			settings = append(settings, Setting{Name: name, Default: f.Default, Help: f.Help, Secret: i == 0, Env: append([]string{variable}, f.Aliases...)})
		}
	}
	return append(settings, general...)
}

// envPrefix keeps a variable that a workflow holds for another step, such as a webhook's
// address, from being taken for a setting.
const envPrefix = "OMNI_PUBLISH_"

// Variable returns the environment variable for a field of the platform's own account.
func Variable(p *platform.Profile, field string) string {
	if p.Companion != nil {
		p = p.Companion.Host
	}
	if p.Optional {
		return envPrefix + EnvName(p.Name+"-"+field)
	}
	return EnvName(p.Name + "-" + field)
}

// Names returns the settings' names.
func (all Settings) Names() []string {
	var names []string
	for _, s := range all {
		names = append(names, s.Name)
	}
	return names
}

// Named returns the setting of that name.
func (all Settings) Named(name string) (Setting, bool) {
	i := slices.IndexFunc(all, func(s Setting) bool { return s.Name == name })
	if i < 0 {
		return Setting{}, false
	}
	return all[i], true
}

// EnvName spells a name as an environment variable.
func EnvName(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }

// generalSettings are those that belong to no account.
func (c *Config) generalSettings() Settings {
	told := c.Platforms.Where(func(p *platform.Profile) bool { return p.TakesArticles() && p.Articles.AIDisclosure }).Titles()
	is := func(choice string) func(string) bool { return func(v string) bool { return v == choice } }
	return Settings{
		{Name: "telegram-bot-token", Secret: true, Env: []string{"TELEGRAM_BOT_TOKEN"}, set: text(&c.Telegram.Token), Help: "A Telegram bot's token, from @BotFather, for a channel, alerts and drafts."},
		{Name: "telegram-chat-id", Env: []string{"TELEGRAM_CHAT_ID", "TELEGRAM_DRAFTS_CHAT_ID"}, set: text(&c.Telegram.ChatID), Help: "The chat that the bot writes to."},
		{Name: "telegram-url", Default: "https://api.telegram.org", Env: []string{"TELEGRAM_URL"}, set: text(&c.Telegram.URL), Help: "The address of the Telegram Bot API."},

		{Name: "articles", Type: List, set: c.ofSite(as(&c.Site.Articles, lines)), Help: "Globs for the articles, one a line, or none. Detected by default."},
		{Name: "generator", set: c.ofSite(text(&c.Site.Generator)), Help: "The site's generator. Detected by default."},
		{Name: "site-url", set: c.ofSite(text(&c.Site.SiteURL)), Help: "The site's address, or none. Detected where the generator's configuration is data."},
		{Name: "permalink", set: c.ofSite(text(&c.Site.Permalink)), Help: "The pattern of an article's address, such as /blog/:year/:slug/. By default the site is asked."},
		{Name: "site-check", Type: Switch, set: parsed(&c.SiteCheck, parseSwitch), Help: "Ask the site where each article is, and publish only what is up. True by default, but not in preview and rehearse."},
		{Name: "site-wait", Default: "3m", Type: Duration, set: duration(&c.SiteWait, 0), Help: "How long a run waits for the site to be deployed."},
		{Name: "site-dir", set: text(&c.SiteDir), Help: "A folder with the built site, such as public, to read in place of the live one."},
		{Name: "body", Default: article.Bodies[0], Choices: article.Bodies, set: text(&c.Site.Body), Help: "Whether a post's body is made from the file, or from its page on the site."},
		{Name: "content-selector", set: c.ofSite(text(&c.Site.Selector)), Help: "A CSS selector for the article's element on its page. By default it is found by its words."},
		{Name: "since", set: parsed(&c.Since, parseSince), Help: "Publish the backlog from this date (2026-01-31) on, or all of it."},
		{Name: "drafts", Default: "skip", Choices: []string{"skip", "upload"}, set: as(&c.UploadDrafts, is("upload")), Help: "Whether a draft is left alone, or kept as a draft on each platform."},
		{Name: "remote-edits", Default: "hold", Choices: []string{"hold", "overwrite"}, set: as(&c.Overwrite, is("overwrite")), Help: "Whether an update that would undo an edit made on the platform is held, or sent."},
		{Name: "footer", set: as(&c.Render.Footer, footer), Help: "End each article with where it first appeared: true, or your own text with {url} and {site}."},
		{Name: "ai-disclosure", Choices: article.AIDisclosures, set: text(&c.Render.AIDisclosure), Help: "What " + phrase.List(told, "or") + " is told about AI use, for articles that do not say."},

		{Name: "template", set: template(&c.Template), Help: "The wording of announcements, with {title}, {description}, {url} and {hashtags}, and for a release {tag}, {version} and {changes}."},
		{Name: "text", set: text(&c.Text), Help: "A free-standing post for the social accounts, or a release's wording. The same text is never sent twice."},
		{Name: "queue-file", set: parsed(&c.QueueFile, RepoPath), Help: "A JSON Lines file of your own posts."},
		{Name: "manual", Type: List, Choices: manual.Channels, set: as(&c.Manual, names), Help: "Channels to get a ready-to-paste draft for."},
		{Name: "release", PerRun: true, set: as(&c.Release, tagName), Help: "The tag of a release to announce, on any event."},
		{Name: "release-articles", Type: List, set: as(&c.ReleaseArticles, names), Help: "The article accounts that publish a release's notes."},
		{Name: "release-include", Type: List, Choices: []string{Prereleases, EditedReleases, PrivateReleases}, set: as(&c.ReleaseInclude, names), Help: "The kinds of release event that are announced although they are skipped by default."},

		{Name: "only", Type: List, set: as(&c.Only, names), Help: "The accounts that this run sends to. By default, all."},
		{Name: "daily-limit", Default: "1", Type: Number, set: parsed(&c.DailyLimit, parseCount), Help: "New automatic posts per account per day; 0 is no limit."},
		{Name: "backlog-per-day", Type: Number, set: parsed(&c.BacklogPerDay, parseAllowance), Help: "Backlog posts per account per day, beside daily-limit; 0 holds them back. By default they share daily-limit."},
		{Name: "timezone", Default: "UTC", set: parsed(&c.Location, parseTimezone), Help: "Where a day begins, and the zone of dates that have none."},
		{Name: "queue-threshold", Default: "5", Type: Number, set: parsed(&c.QueueThreshold, parseCount), Help: "The watchdog issue reports an account with more waiting jobs than this."},
		{Name: "max-delay", Default: "5m", Type: Duration, set: duration(&c.MaxDelay, 0), Help: "The longest random wait before the queue sends."},
		{Name: "time-budget", Default: "10m", Type: Duration, set: duration(&c.TimeBudget, time.Second), Help: "How long a run may take."},
		{Name: "retry-delays", Default: "1s,5s,25s", Type: List, set: parsed(&c.RetryDelays, parseDelays), Help: "The waits before each retry of a 5xx or network error, or none."},
		{Name: "request-timeout", Default: "30s", Type: Duration, set: duration(&c.RequestTimeout, time.Millisecond), Help: "How long one request to a platform may take."},
		{Name: "settle-time", Type: Duration, set: parsed(&c.SettleTime, parseSettleTime), Help: "How long after a claim's end a post's absence counts as proof. By default, each platform's own."},
		{Name: "fail-on", Default: "article", Choices: []string{"article", "any", "never"}, set: text(&c.FailOn), Help: "What makes the run fail: a rejected article, any fault, or neither."},
		{Name: "dry-run", Type: Switch, set: parsed(&c.DryRun, parseSwitch), Help: "Say what would be done, and send, record and commit nothing."},
		{Name: "html", set: text(&c.HTML), Help: "A folder into which a preview writes pages to look at."},
		{Name: "config", PerRun: true, Default: DefaultFile, Help: "The config file."},

		{Name: "branch", set: parsed(&c.Branch, refName), Help: "The only branch that publishes. By default, the default branch."},
		{Name: "write-back", Default: "commit", Choices: []string{"commit", "pull-request", "off"}, set: text(&c.WriteBack), Help: "How URLs are written to the articles. A refused commit becomes a pull request."},
		{Name: "commit-author", Default: store.Bot.Name + " <" + store.Bot.Email + ">", set: parsed(&c.CommitAuthor, parseAuthor), Help: "The author of the commit that writes URLs back."},
		{Name: "commit-message", Default: "Record where articles are published", set: text(&c.CommitMessage), Help: "That commit's message."},
		{Name: "state-ref", Default: "refs/omni-publish/state", set: parsed(&c.StateRef, refName), Help: "Where the ledger lives; a branch works too."},
		{Name: "state-key", Secret: true, set: parsed(&c.StateKey, secret.ParseKey), Help: "32 random bytes in base64, which seal renewed tokens in the ledger."},
		{Name: "github-token", Secret: true, Env: []string{"OMNI_PUBLISH_GITHUB_TOKEN", "GITHUB_TOKEN"}, set: text(&c.GitHubToken), Help: "The token for the ledger, write-back and the watchdog issue."},
	}
}

// A setter reads a setting's text into the field that it is bound to.
type setter func(text string) error

// parsed leaves the field alone if the text is refused.
func parsed[T any](field *T, parse func(string) (T, error)) setter {
	return func(v string) error {
		value, err := parse(v)
		if err == nil {
			*field = value
		}
		return err
	}
}

// as is for a field that takes any text.
func as[T any](field *T, convert func(string) T) setter {
	return parsed(field, func(v string) (T, error) { return convert(v), nil })
}

func text[T ~string](field *T) setter { return as(field, func(v string) T { return T(v) }) }

func duration(field *time.Duration, least time.Duration) setter {
	return parsed(field, func(v string) (time.Duration, error) { return parseDuration(v, least) })
}

func template(field *string) setter {
	return func(v string) error { *field = v; return compose.Check(v) }
}

// ofSite undoes a setting that package site finds fault with.
func (c *Config) ofSite(set setter) setter {
	return func(v string) error {
		before, o := c.Site, &c.Site
		_ = set(v) // It takes any text.
		err := site.Source{Articles: o.Articles, Generator: o.Generator, SiteURL: o.SiteURL, Permalink: o.Permalink, Selector: o.Selector}.Check(c.Platforms)
		if err != nil {
			c.Site = before
		}
		return err
	}
}

func parseSince(v string) (Since, error) {
	if word := strings.ToLower(v); word == "all" || word == "none" {
		return Since{All: word == "all"}, nil
	}
	// YAML may have turned a bare date into a timestamp on its way here.
	day, _, _ := strings.Cut(v, "T")
	date, err := time.Parse("2006-1-2", day)
	if err != nil {
		date, err = article.ParseDate(v, time.UTC)
	}
	if err != nil {
		return Since{}, fmt.Errorf("%q is neither a date nor all: %w", v, err)
	}
	return Since{Date: time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, time.UTC)}, nil
}

// footer takes what is not a switch for the footer's text.
func footer(v string) string {
	if on, err := parseSwitch(v); err != nil {
		return v
	} else if on {
		return render.DefaultFooter
	}
	return ""
}

func parseTimezone(v string) (*time.Location, error) {
	location, err := time.LoadLocation(v)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone; use a name such as Europe/Paris", v)
	}
	return location, nil
}

func parseDelays(v string) (delays []time.Duration, err error) {
	if v == "none" {
		return nil, nil
	}
	for _, member := range split(v, ",\n") {
		d, err := parseDuration(member, 0)
		if err != nil {
			return nil, err
		}
		delays = append(delays, d)
	}
	return delays, nil
}

func parseSettleTime(v string) (*time.Duration, error) {
	d, err := parseDuration(v, 0)
	return &d, err
}

func parseAuthor(v string) (store.Author, error) {
	// Not net/mail: a bot's name and address have brackets that it refuses.
	name, email, _ := strings.Cut(v, "<")
	email, closed := strings.CutSuffix(email, ">")
	if name = strings.TrimSpace(name); name == "" || !closed || strings.ContainsAny(name+email, "<>\n") {
		return store.Author{}, errors.New(`want the form "Name <address@example.com>"`)
	}
	return store.Author{Name: name, Email: email}, nil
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

// tagName takes github.ref as well as github.ref_name.
func tagName(v string) string { return strings.TrimPrefix(v, "refs/tags/") }

func lines(v string) []string { return split(v, "\n") }
func names(v string) []string { return split(strings.ToLower(v), ", \n") }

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

func parseAllowance(v string) (*int, error) {
	n, err := parseCount(v)
	return &n, err
}

var wholeDays = regexp.MustCompile(`^(\d{1,4}) ?d(?:ays?)?$`)

// parseDelay takes days too, since that is how a delay is thought of.
func parseDelay(v string) (time.Duration, error) {
	if days := wholeDays.FindStringSubmatch(v); days != nil {
		n, err := strconv.Atoi(days[1])
		return time.Duration(n) * 24 * time.Hour, err
	}
	d, err := time.ParseDuration(v)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a length of time; write it as 72h or 3d", v)
	}
	return d, nil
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

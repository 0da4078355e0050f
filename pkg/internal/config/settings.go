package config

import (
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// DefaultFile is where the config file is looked for.
const DefaultFile = ".github/omni-publish.yml"

// A Setting is an input of the Action and an environment variable. Unless it
// is a secret, it is also a flag and a key of the config file.
type Setting struct {
	Name, Default, Help string
	Secret              bool
	// Env are its environment variables, ours first.
	Env  []string
	Type Type
	// Choices are the values, or for a List the members, that it takes.
	Choices []string
	// set is nil for the settings that are read elsewhere.
	set func(c *Config, text string) error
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
func SettingsFor(platforms platform.List) Settings {
	var settings Settings
	for _, profile := range platforms {
		for i, f := range append([]platform.Field{profile.Secret}, profile.Fields...) {
			name := profile.Name + "-" + f.Name
			settings = append(settings, Setting{Name: name, Default: f.Default, Help: f.Help, Secret: i == 0, Env: append([]string{EnvName(name)}, f.Aliases...)})
		}
	}
	for _, s := range slices.Concat(telegramSettings, articleSettings, Settings{aiDisclosure(platforms)}, announcementSettings, runSettings, gitSettings) {
		if s.Env == nil {
			s.Env = []string{"OMNI_PUBLISH_" + EnvName(s.Name)}
		}
		settings = append(settings, s)
	}
	return settings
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

var telegramSettings = []Setting{
	text(Setting{Name: "telegram-bot-token", Secret: true, Env: []string{"TELEGRAM_BOT_TOKEN"}, Help: "A Telegram bot's token, from @BotFather, for alerts and drafts."},
		func(c *Config) *string { return &c.Telegram.Token }),
	text(Setting{Name: "telegram-chat-id", Env: []string{"TELEGRAM_CHAT_ID", "TELEGRAM_DRAFTS_CHAT_ID"}, Help: "The chat that the bot writes to."},
		func(c *Config) *string { return &c.Telegram.ChatID }),
	text(Setting{Name: "telegram-url", Default: "https://api.telegram.org", Env: []string{"TELEGRAM_URL"}, Help: "The address of the Telegram Bot API."},
		func(c *Config) *string { return &c.Telegram.URL }),
}

var articleSettings = []Setting{
	ofSite(Setting{Name: "articles", Type: List, Help: "Globs for the articles, one a line, or none. Detected by default."},
		func(o *site.Options, v string) { o.Articles = split(v, "\n") }),
	ofSite(Setting{Name: "generator", Help: "The site's generator. Detected by default."},
		func(o *site.Options, v string) { o.Generator = v }),
	ofSite(Setting{Name: "site-url", Help: "The site's address, or none. Detected where the generator's configuration is data."},
		func(o *site.Options, v string) { o.SiteURL = v }),
	ofSite(Setting{Name: "permalink", Help: "The pattern of an article's address, such as /blog/:year/:slug/."},
		func(o *site.Options, v string) { o.Permalink = v }),
	{Name: "since", Help: "Publish the backlog from this date (2026-01-31) on, or all of it.", set: setSince},
	choice(Setting{Name: "drafts", Default: "skip", Choices: []string{"skip", "upload"}, Help: "Whether a draft is left alone, or kept as a draft on each platform."},
		func(c *Config, v string) { c.UploadDrafts = v == "upload" }),
	{Name: "footer", Help: "End each article with where it first appeared: true, or your own text with {url} and {site}.", set: setFooter},
}

func aiDisclosure(platforms platform.List) Setting {
	told := platforms.Where(func(p *platform.Profile) bool { return p.TakesArticles() && p.Articles.AIDisclosure }).Titles()
	help := "What " + phrase.List(told, "or") + " is told about AI use, for articles that do not say."
	return choice(Setting{Name: "ai-disclosure", Choices: article.AIDisclosures, Help: help},
		func(c *Config, v string) { c.Render.AIDisclosure = v })
}

var announcementSettings = []Setting{
	{Name: "template", Help: "The wording of announcements, with {title}, {description}, {url} and {hashtags}.",
		set: func(c *Config, v string) error { c.Template = v; return compose.Check(v) }},
	text(Setting{Name: "text", Help: "A free-standing post for the social accounts. The same text is never sent twice."},
		func(c *Config) *string { return &c.Text }),
	{Name: "queue-file", Help: "A JSON Lines file of your own posts.",
		set: func(c *Config, v string) (err error) { c.QueueFile, err = RepoPath(v); return err }},
	list(Setting{Name: "manual", Choices: manual.Channels, Help: "Channels to get a ready-to-paste draft for."},
		func(c *Config) *[]string { return &c.Manual }),
	list(Setting{Name: "release-articles", Help: "The article accounts that publish a release's notes."},
		func(c *Config) *[]string { return &c.ReleaseArticles }),
	list(Setting{Name: "release-include", Choices: []string{Prereleases, EditedReleases, PrivateReleases}, Help: "The kinds of release event that are announced although they are skipped by default."},
		func(c *Config) *[]string { return &c.ReleaseInclude }),
}

var runSettings = []Setting{
	list(Setting{Name: "only", Help: "The accounts that this run sends to. By default, all."},
		func(c *Config) *[]string { return &c.Only }),
	number(Setting{Name: "daily-limit", Default: "1", Help: "New automatic posts per account per day; 0 is no limit."},
		func(c *Config) *int { return &c.DailyLimit }),
	{Name: "timezone", Default: "UTC", Help: "Where a day begins, and the zone of dates that have none.", set: setTimezone},
	number(Setting{Name: "queue-threshold", Default: "5", Help: "More waiting jobs than this on one account is flagged."},
		func(c *Config) *int { return &c.QueueThreshold }),
	duration(Setting{Name: "max-delay", Default: "5m", Help: "The longest random wait before the queue sends."}, 0,
		func(c *Config, d time.Duration) { c.MaxDelay = d }),
	duration(Setting{Name: "time-budget", Default: "10m", Help: "The time by which a run has finished."}, time.Second,
		func(c *Config, d time.Duration) { c.TimeBudget = d }),
	{Name: "retry-delays", Default: "1s,5s,25s", Type: List, Help: "The waits before each retry of a 5xx or network error, or none.", set: setRetryDelays},
	duration(Setting{Name: "request-timeout", Default: "30s", Help: "How long a request may take, and so the life of a claim."}, time.Millisecond,
		func(c *Config, d time.Duration) { c.RequestTimeout = d }),
	duration(Setting{Name: "settle-time", Help: "How long after a claim's end a post's absence counts as proof. By default, each platform's own."}, 0,
		func(c *Config, d time.Duration) { c.SettleTime = &d }),
	choice(Setting{Name: "fail-on", Default: "article", Choices: []string{"article", "any", "never"}, Help: "What makes the run fail: a rejected article, any fault, or neither."},
		func(c *Config, v string) { c.FailOn = FailOn(v) }),
	{Name: "dry-run", Type: Switch, Help: "Say what would be done, and send, record and commit nothing.",
		set: func(c *Config, v string) (err error) { c.DryRun, err = parseSwitch(v); return err }},
	{Name: "config", Default: DefaultFile, Help: "The config file."},
}

var gitSettings = []Setting{
	{Name: "branch", Help: "The only branch that publishes. By default, the default branch.",
		set: func(c *Config, v string) (err error) { c.Branch, err = refName(v); return err }},
	choice(Setting{Name: "write-back", Default: "commit", Choices: []string{"commit", "pull-request", "off"}, Help: "How URLs are written to the articles. A refused commit becomes a pull request."},
		func(c *Config, v string) { c.WriteBack = WriteBack(v) }),
	{Name: "commit-author", Default: store.Bot.Name + " <" + store.Bot.Email + ">", Help: "The author of the commit that writes URLs back.", set: setCommitAuthor},
	text(Setting{Name: "commit-message", Default: "Record where articles are published", Help: "That commit's message."},
		func(c *Config) *string { return &c.CommitMessage }),
	{Name: "state-ref", Default: "refs/omni-publish/state", Help: "Where the ledger lives; a branch works too.",
		set: func(c *Config, v string) (err error) { c.StateRef, err = refName(v); return err }},
	{Name: "state-key", Secret: true, Help: "32 random bytes in base64, which seal renewed tokens in the ledger.",
		set: func(c *Config, v string) (err error) { c.StateKey, err = secret.ParseKey(v); return err }},
	text(Setting{Name: "github-token", Secret: true, Env: []string{"OMNI_PUBLISH_GITHUB_TOKEN", "GITHUB_TOKEN"}, Help: "The token for the ledger, write-back and the watchdog issue."},
		func(c *Config) *string { return &c.GitHubToken }),
}

package config

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

type values = map[string]string

type call struct {
	given, env values
	file       string
}

func (c call) load() (*Config, error) {
	files := fstest.MapFS{}
	if c.file != "" {
		files[DefaultFile] = &fstest.MapFile{Data: []byte(c.file)}
	}
	return Load(Sources{Platforms: all.Profiles, Given: c.given, Getenv: func(name string) string { return c.env[name] }, Files: files})
}

func (c call) must(t *testing.T) *Config {
	t.Helper()
	config, err := c.load()
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestEveryDefaultIsValid(t *testing.T) {
	for _, s := range SettingsFor(all.Profiles) {
		if s.set != nil && s.Default != "" {
			if err := s.assign(s.Default); err != nil {
				t.Errorf("%s: %v", s.Name, err)
			}
		}
	}
	c := call{}.must(t)
	if c.DailyLimit != 1 || c.Location != time.UTC || c.CommitAuthor != store.Bot || len(c.RetryDelays) != 3 || c.SettleTime != nil || len(c.Accounts) != 0 {
		t.Errorf("defaults: %+v", c)
	}
}

func TestPrecedence(t *testing.T) {
	env, file := values{"OMNI_PUBLISH_DAILY_LIMIT": "3"}, "daily-limit: 4"
	for want, c := range map[int]call{
		0: {values{"daily-limit": "0"}, env, file},
		3: {values{"daily-limit": " "}, env, file},
		4: {values{"daily-limit": ""}, nil, file},
		1: {nil, nil, "daily-limit:"},
	} {
		if got := c.must(t).DailyLimit; got != want {
			t.Errorf("%+v gives %d, want %d", c, got, want)
		}
	}
}

func TestOtherToolsVariables(t *testing.T) {
	c := call{env: values{
		"DEVTO_TOKEN": "d", "HASHNODE_PAT": "h", "HASHNODE_PUBLICATION_ID": "p", "BLUESKY_IDENTIFIER": "me", "BLUESKY_APP_PASSWORD": "b",
		"MASTODON_INSTANCE": "example.social/", "MASTODON_ACCESS_TOKEN": "m", "THREADS_ACCESS_TOKEN": "t\n", "TELEGRAM_DRAFTS_CHAT_ID": "7",
	}}.must(t)
	var got []string
	for _, a := range c.Accounts {
		got = append(got, a.Name+"="+a.Secret+a.Fields["publication"]+a.Fields["handle"])
		if a.Err != nil {
			t.Errorf("%s: %v", a.Name, a.Err)
		}
	}
	if want := []string{"devto=d", "hashnode=hp", "bluesky=bme", "mastodon=m", "threads=t"}; !slices.Equal(got, want) {
		t.Errorf("accounts %q", got)
	}
	if mastodon, _ := c.Account("mastodon"); mastodon.Fields["url"] != "https://example.social" || c.Telegram.ChatID != "7" {
		t.Errorf("mastodon at %q, chat %q", mastodon.Fields["url"], c.Telegram.ChatID)
	}
}

func TestSecretsThatLoseAreConcealedToo(t *testing.T) {
	c := call{
		given: values{"devto-api-key": "input"},
		env:   values{"DEVTO_API_KEY": "ours", "DEVTO_TOKEN": "alias", "MINE": "named", "GITHUB_TOKEN": "github"},
		file:  "accounts: {devto: {secret-env: MINE}}",
	}.must(t)
	if a, _ := c.Account("devto"); a.Secret != "input" {
		t.Errorf("the secret is %q", a.Secret)
	}
	for _, secret := range []string{"input", "ours", "alias", "named", "github"} {
		if !slices.Contains(c.Secrets, secret) {
			t.Errorf("%q is not concealed", secret)
		}
	}
}

func TestTheFile(t *testing.T) {
	const file = `
since: 2026-01-31
footer: true
branch: live
retry-delays: [2s, 1m]
manual: [X, reddit]
articles:
  - "posts/{a,b}/*.md"
  - "!posts/b/old.md"
sources:
  - {articles: "news/*.md", generator: hugo, permalink: "/n/:slug/", keys: {title: newstitle}, accounts: [devto, team]}
components: {img: image, Comments: drop}
accounts:
  team: {platform: bluesky, handle: team.example.com, secret-env: TEAM_PASSWORD, daily-limit: 3, template: "{title} {url}"}
`
	for name, text := range (values{"clean": file, "as Notepad saves it": "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), "between markers": "---" + file + "---\n"}) {
		t.Run(name, func(t *testing.T) {
			c := call{env: values{"TEAM_PASSWORD": "p"}, file: text}.must(t)
			want := []site.Source{{Articles: []string{"news/*.md"}, Generator: "hugo", Permalink: "/n/:slug/", Keys: values{"title": "newstitle"}, Accounts: []string{"devto", "team"}}}
			if diff := cmp.Diff(want, c.Site.Sources); diff != "" {
				t.Error(diff)
			}
			if !slices.Equal(c.Site.Articles, []string{"posts/{a,b}/*.md", "!posts/b/old.md"}) || !slices.Equal(c.Manual, []string{"x", "reddit"}) ||
				!slices.Equal(c.RetryDelays, []time.Duration{2 * time.Second, time.Minute}) ||
				c.Branch != "refs/heads/live" || c.Render.Footer != render.DefaultFooter || c.Render.Components["Comments"] != "drop" {
				t.Errorf("%+v", c)
			}
			team, _ := c.Account("team")
			if team.Secret != "p" || team.SecretName != "TEAM_PASSWORD" || team.DailyLimit != 3 || team.Template != "{title} {url}" || team.Fields["url"] != "https://bsky.social" {
				t.Errorf("%+v", team)
			}
			east := time.FixedZone("", 9*3600)
			if !c.Since.Covers(time.Date(2026, 1, 31, 1, 0, 0, 0, east)) || c.Since.Covers(time.Date(2026, 1, 30, 23, 0, 0, 0, east)) {
				t.Errorf("since %v", c.Since)
			}
		})
	}
}

func TestMistakesInTheFile(t *testing.T) {
	for file, want := range (values{
		"\ndaily_limit: 2":         `:2: unknown key "daily_limit"; did you mean "daily-limit"?`,
		"source: []":               `did you mean "sources"?`,
		"daily-limit: -1":          `:1: daily-limit: "-1" is not a whole number`,
		"max-delay: 5":             "give a unit",
		"drafts: uplod":            `did you mean "upload"?`,
		"timezone: CEST":           "is not a time zone",
		"since: 01/02/2026":        "either the day or the month may come first",
		"since: soon":              "neither a date",
		"```yaml\nsince: all\n```": "remove the lines of backticks",
		"since: all\ndaily-limit:\u00a02\ndrafts: skip": "no-break space",
		"accounts:\n\tdevto: {}":                        "not with tabs",
		"footer: Caf\xe9 noir":                          "save the file with the encoding UTF-8",
		"queue-file: ../q.jsonl":                        "not inside the repository",
		"branch: a..b":                                  "not a name that git allows",
		"commit-author: me":                             "Name <address@example.com>",
		"template: '{titel}'":                           "titel",
		"template: {title}":                             "put it in quotes",
		"articles: *.md":                                "needs quotes",
		"since: all\nsince: none":                       ":2: since is set twice",
		"since: all\n---\ndaily-limit: 0":               ":3: a second YAML document begins here",
		"- since":                                       "has to be a map",
		"devto-api-key: abc":                            "is a secret, and this file is not",
		"only: [blusky]":                                `unknown account "blusky"; did you mean "bluesky"?`,
		"release-articles: [bluesky]":                   "bluesky takes announcements, not articles",
		"components: {img: imag}":                       `components: img: unknown kind "imag"; did you mean "image"?`,
		"sources: {articles: a}":                        "has to be a list",
		"sources: [{permalinks: a}]":                    `did you mean "permalink"?`,
		"sources: [{accounts: [dev.to]}]":               `did you mean "devto"?`,
		"\ngenerator: jekyl":                            `:2: generator: unknown generator "jekyl"; did you mean "jekyll"?`,
		"sources:\n- articles: a\n  keys: {titel: b}":   `:3: keys: unknown field "titel"`,
		"accounts: {team: {}}":                          "needs a platform",
		"accounts: {Team: {}}":                          "cannot name an account",
		"accounts: {t: {platform: devto}}":              "needs secret-env",
		"accounts: {t: {platform: mastdon}}":            `did you mean "mastodon"?`,

		"accounts: {manual: {platform: devto, secret-env: A}}":         "the name manual is reserved",
		"accounts: {devto: {platform: threads}}":                       "belongs to that platform",
		"accounts: {devto: {api-key: abc}}":                            "is a secret, and this file is not",
		"accounts: {bluesky: {handel: me}}":                            `did you mean "handle"?`,
		"accounts: {devto: {daily-limit: many}}":                       "not a whole number",
		"accounts: {t: {platform: devto, secret-env: abcd-efgh-ijkl}}": "secret-env takes the name of an environment variable",
		"bluesky-handle: ${{ vars.HANDLE }}":                           "only a workflow can use ${{",
	}) {
		_, err := call{file: file}.load()
		if _, located := errors.AsType[FileError](err); !located || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v\nwant %s", file, err, want)
		}
	}
}

func TestMistakesInTheCall(t *testing.T) {
	for want, c := range map[string]call{
		`unknown input "devto_api_key"; did you mean "devto-api-key"?`: {given: values{"devto_api_key": "k"}},
		`OMNI_PUBLISH_FAIL_ON: unknown value "all"`:                    {env: values{"OMNI_PUBLISH_FAIL_ON": "all"}},
		`dry-run: "maybe" is neither true nor false`:                   {given: values{"dry-run": "maybe"}},
		`site-url: "my blog" is not a site's address`:                  {given: values{"site-url": "my blog"}},
		`permalink: unknown token ":slgu"`:                             {given: values{"permalink": "/:slgu"}},
		`articles: "../a" is not a glob`:                               {given: values{"articles": "../a"}},
		"state-key: want 32 random bytes":                              {given: values{"state-key": "hunter2"}},
		`config: "/etc/x.yml" is not inside`:                           {given: values{"config": "/etc/x.yml"}},
	} {
		_, err := c.load()
		if _, usage := errors.AsType[UsageError](err); !usage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v\nwant %s", c, err, want)
		}
	}
}

func TestEveryMistakeIsReportedAndLeavesTheDefault(t *testing.T) {
	c, err := call{file: "daily-limit: x\nretry-delays: 2s,y\nstate-ref: a..b\nqueue-threshold: -2\naccounts: {devto: {daily-limit: z, secret-env: A}}"}.load()
	if err == nil || strings.Count(err.Error(), DefaultFile) != 5 {
		t.Errorf("error: %v", err)
	}
	if c.DailyLimit != 1 || c.Accounts[0].DailyLimit != 1 || len(c.RetryDelays) != 3 || c.StateRef != "refs/omni-publish/state" || c.QueueThreshold != 5 {
		t.Errorf("%+v", c)
	}
}

func TestAFileThatWouldGoUnread(t *testing.T) {
	for want, from := range map[string]Sources{
		"rename .github/omni-publish.yaml": {Files: fstest.MapFS{".github/omni-publish.yaml": {}}},
		"other.yml cannot be read":         {Files: fstest.MapFS{}, Given: values{"config": "other.yml"}},
		"larger than 1 MiB":                {Files: fstest.MapFS{DefaultFile: {Data: make([]byte, maxFileSize+1)}}},
	} {
		from.Getenv = func(string) string { return "" }
		if _, err := Load(from); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

func TestHalfAnAccountStopsOnlyItself(t *testing.T) {
	c := call{
		given: values{"devto-api-key": "d", "bluesky-app-password": "b", "mastodon-url": "example.social", "threads-token": "t", "threads-url": "http://example.com"},
		file:  "hashnode-publication: blog.example.com",
	}.must(t)
	for name, want := range (values{"devto": "", "bluesky": "bluesky-handle is not set", "threads": "threads-url: a secret is sent only over https"}) {
		a, _ := c.Account(name)
		if !a.On() || (a.Err == nil) != (want == "") || a.Err != nil && (!strings.Contains(a.Err.Error(), want) || platform.AsError(a.Err).Class != platform.Dead) {
			t.Errorf("%s: %v, want %q", name, a.Err, want)
		}
	}
	if a, _ := c.Account("mastodon"); a.On() || a.Shared || !strings.Contains(a.MissingSecret().Error(), "mastodon-token (MASTODON_TOKEN) is not set") {
		t.Errorf("mastodon: %+v", a)
	}
	if a, ok := c.Account("hashnode"); !ok || a.On() || !a.Shared {
		t.Errorf("an account of the file, whose secret another workflow may hold: %+v", a)
	}
}

func TestOnly(t *testing.T) {
	if c := (call{given: values{"only": "Devto, bluesky"}}).must(t); !c.Sends("devto") || c.Sends("hashnode") {
		t.Errorf("only %q", c.Only)
	}
	if !(call{}).must(t).Sends("hashnode") {
		t.Error("by default, an account is left out")
	}
}

func TestDigestShowsOnlyWhetherASecretIsSet(t *testing.T) {
	// An account whose variable is not set must not hide the others' secrets.
	const file = "accounts:\n  work: {platform: devto, secret-env: WORK_KEY}"
	digest := func(key, chat string) string {
		return call{given: values{"devto-api-key": key, "telegram-chat-id": chat}, file: file}.must(t).Digest
	}
	if digest("one-key", "1234567") != digest("another-key", "7654321") {
		t.Error("a guess at a key or a chat can be checked against the digest")
	}
	if digest("one-key", "") == digest("", "") {
		t.Error("a key that is set counts as one that is not")
	}
}

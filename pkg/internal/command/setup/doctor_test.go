package setup_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/command/setup/doctor"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakesite"
	"github.com/org/omni-publish/pkg/internal/sandbox/faketelegram"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
	"github.com/org/omni-publish/pkg/internal/secret"
)

const (
	publishFile = ".github/workflows/omni-publish.yml"
	dailyFile   = ".github/workflows/omni-publish-schedule.yml"
	queueFile   = ".github/workflows/omni-publish-queue.yml"
	previewFile = ".github/workflows/omni-publish-preview.yml"
	triageFile  = ".github/workflows/omni-publish-triage.yml"
	allWell     = `!^(warn|FAIL)`
)

// healthy is a blog as init leaves it, with every account.
func healthy(t *testing.T) *fixture {
	f := newFixture(t, values{"hugo.toml": "baseURL = 'https://site.test/'", "content/posts/a.md": article("A", "2026-05-01"), "content/posts/b.md": article("B", "2026-05-02")},
		sandbox.DevTo, sandbox.Hashnode, sandbox.Bluesky, sandbox.Mastodon, sandbox.Threads)
	f.given["state-key"] = secret.NewKey()
	f.given["telegram-bot-token"], f.given["telegram-chat-id"], f.given["telegram-url"] = faketelegram.Token, faketelegram.ChatID, f.world.URL(sandbox.Telegram)
	f.init(nil)
	f.store.Push(branch, f.files())
	return f
}

// doctor also holds each run to its promises: no write, no renewal, no record.
func (f *fixture) doctor() string {
	f.Helper()
	traces := func() string {
		return fmt.Sprint(f.world.Count("", sandbox.Writes), f.world.Count("", sandbox.Path("refresh")), f.tip(stateRef), f.tip(branch))
	}
	before, a := traces(), f.app()
	d := doctor.Doctor{Config: a.Config, Files: a.Files, Accounts: accountsOf(a), HTTP: a.HTTP(), Origin: a.Origin,
		Connect: func() (doctor.Home, error) {
			return doctor.Home{Store: a.Store, Forge: a.Forge, Workflows: ".github/workflows"}, nil
		}}
	var out strings.Builder
	for _, check := range d.Run(f.Context()) {
		fmt.Fprintln(&out, check)
	}
	if after := traces(); after != before {
		f.Errorf("doctor left a trace: %s became %s", before, after)
	}
	return out.String()
}

func TestDoctorFindsNothingWrongWithWhatInitWrites(t *testing.T) {
	f := healthy(t)
	f.expect(f.doctor(), allWell, `^ok +devto: .* as @writer$`, `^ok +hashnode: .*Pro plan`, `^ok +bluesky: .*@writer\.bsky\.test`, `^ok +mastodon: .*write:statuses`,
		`^ok +threads: the token lasts 60 days`, `^ok +telegram: `, `^ok +site: content/posts/b.md answers at https://site.test/posts/b/`,
		`^ok +ledger: .* is empty`, `^ok +branch: main publishes`, `^ok +issues: `, `^ok +omni-publish-queue.yml: `, `^ok +workflows: a schedule`)
	f.publish()
	f.expect(f.doctor(), allWell, `^ok +ledger: .* records 2 items and 5 accounts`, `^ok +threads: the token lasts until 2026-07-31`)

	f = newFixture(t, nil, sandbox.Mastodon)
	f.init(nil)
	f.store.Push(branch, f.files())
	f.expect(f.doctor(), allWell, `^ok +omni-publish-release.yml: `)
}

func TestDoctorLeavesRenewedTokensAlone(t *testing.T) {
	f := healthy(t)
	f.world.Threads.Set(func(s *fakethreads.Switches) { s.RefreshRevokes = true })
	f.clock.Advance(2 * day)
	f.publish()
	if f.world.Count(sandbox.Threads, sandbox.Path("refresh")) != 1 {
		t.Fatalf("publish did not replace the Threads token:\n%s", &f.log)
	}
	f.clock.Advance(10 * day) // Both stored tokens are now due for renewal.
	f.expect(f.doctor(), allWell, `^ok +threads: connected`, `^ok +bluesky: connected`)

	key := f.given["state-key"]
	for _, other := range []string{"", secret.NewKey()} {
		f.given["state-key"] = other
		f.expect(f.doctor(), `^warn +threads: .*cannot open.*same state-key`, `!^FAIL`, `!threads: without state-key`)
	}

	f.given["state-key"] = key
	signIns := f.world.Count(sandbox.Bluesky, sandbox.Op("createSession"))
	f.write("content/posts/c.md", article("C", "2026-06-10"))
	f.publish()
	if len(f.world.Posts(sandbox.Bluesky)) != 1 || len(f.world.Posts(sandbox.Threads)) != 1 || f.world.Count(sandbox.Bluesky, sandbox.Op("createSession")) != signIns {
		t.Errorf("a stored session did not outlive doctor:\n%s", &f.log)
	}
	f.clock.Advance(50 * day)
	f.expect(f.doctor(), `^warn +threads: the token ends by 2026-08-12`)
}

type finding struct {
	name  string
	spoil func(f *fixture)
	want  string
}

func expectFindings(t *testing.T, findings []finding) {
	for _, c := range findings {
		t.Run(c.name, func(t *testing.T) {
			f := healthy(t)
			c.spoil(f)
			f.expect(f.doctor(), c.want, `^ok +articles: `)
		})
	}
}

func TestDoctorOnAccounts(t *testing.T) {
	expectFindings(t, []finding{
		{"revoked key", func(f *fixture) { f.world.DevTo.Revoke("") }, `^FAIL +devto: .*Fix: Generate an API key`},
		{"revoked password", func(f *fixture) { f.publish(); f.world.Bluesky.Revoke("") }, `^FAIL +bluesky: .*Fix: .*BLUESKY_APP_PASSWORD`},
		{"ended token", func(f *fixture) { f.world.Threads.Expire("") }, `^FAIL +threads: .*Fix: `},
		{"no plan", func(f *fixture) { f.world.Hashnode.SetUser("", func(a *fakehashnode.Account) { a.NoPro = true }) }, `^FAIL +hashnode: .*Pro`},
		{"no scope", func(f *fixture) {
			f.world.Mastodon.SetUser("", func(a *fakemastodon.Account) { a.Scopes = []string{"profile", "write:statuses"} })
		}, `^FAIL +mastodon: .*read:statuses`},
		{"outage", func(f *fixture) { f.world.Inject(sandbox.Rule{Service: sandbox.DevTo, Fault: sandbox.HTML(502)}) }, `^warn +devto: not checked`},
		{"no field", func(f *fixture) { delete(f.given, "bluesky-handle") }, `^FAIL +bluesky: bluesky-handle is not set`},
		{"no secret", func(f *fixture) { delete(f.given, "mastodon-token") }, `^FAIL +mastodon: mastodon-token .* is not set`},
		{"no key", func(f *fixture) { delete(f.given, "state-key"); f.publish() }, `^warn +threads: without state-key .* ends by 2026-07-31`},
		{"stranger", func(f *fixture) { f.publish(); f.given["devto-api-key"] = f.world.DevTo.AddUser("other") }, `^FAIL +devto: its secret belongs to @other, but .* @writer`},
		{"two names", func(f *fixture) {
			f.write(".github/omni-publish.yml", "accounts: {twin: {platform: devto, secret-env: TWIN, url: devto.test}}")
			f.env["TWIN"] = f.given["devto-api-key"]
		}, `^FAIL +twin: it is the same account as devto`},
		{"paused", func(f *fixture) {
			f.world.Inject(sandbox.Rule{Service: sandbox.DevTo, Fault: sandbox.Status(401)})
			f.publish()
			f.world.Heal()
		}, `^warn +devto: it is paused: .*resume devto`},
		{"wrong chat", func(f *fixture) { f.given["telegram-chat-id"] = "12" }, `^FAIL +telegram: .*TELEGRAM_CHAT_ID`},
	})
}

func TestDoctorOnTheRepositoryAndSite(t *testing.T) {
	site := func(rule sandbox.Rule) func(*fixture) {
		return func(f *fixture) { rule.Service = sandbox.Site; f.world.Inject(rule) }
	}
	expectFindings(t, []finding{
		{"no issues", func(f *fixture) { f.world.GitHub.Set(func(s *fakegithub.Switches) { s.NoIssues = true }) }, `^FAIL +issues: they are turned off`},
		{"no branch", func(f *fixture) { f.given["branch"] = "live" }, `^FAIL +branch: the repository has no live`},
		{"protected", func(f *fixture) { f.world.GitHub.Set(func(s *fakegithub.Switches) { s.Protected = []string{"main"} }) }, `^warn +branch: .*create and approve pull requests`},
		{"foreign ref", func(f *fixture) { f.given["state-ref"] = "main" }, `^FAIL +ledger: .*in use for something else`},
		{"wrong address", site(sandbox.Rule{Fault: sandbox.HTML(404)}), `^FAIL +site: .* https://site.test/posts/b/ does not answer yet. Fix: .*permalink`},
		{"still deploying", func(f *fixture) {
			f.world.Site.Set(func(s *fakesite.Switches) { s.Built = http.NotFoundHandler() })
			f.world.Site.Put("/posts/a/", "text/html", []byte("<title>A</title><p>Some text about A."))
		}, `^ok +site: content/posts/a.md`},
		{"redirect", site(sandbox.Rule{Fault: sandbox.Redirect("https://www.site.test/b")}), `^warn +site: .* https://site.test/posts/b/ redirects more than 5 times`},
		{"no address", func(f *fixture) { f.write("hugo.toml", "") }, `^FAIL +articles: .*Set site-url`},
		{"bad article", func(f *fixture) { f.edit("content/posts/a.md", "2026-05-01", "soon") }, `^warn +articles: 1 article cannot be posted, such as content/posts/a.md`},
	})
}

func TestDoctorOnWorkflows(t *testing.T) {
	edit := func(file, old, with string) func(*fixture) { return func(f *fixture) { f.edit(file, old, with) } }
	add := func(text string) func(*fixture) {
		return func(f *fixture) { f.write(publishFile, f.read(publishFile)+text) }
	}
	const call, fragile = "  workflow_call: # For the schedule.\n", `^warn +workflows: \S+/(omni-publish|x).yml has its schedule beside .*push.*Fix: Replace`
	other := func(on string) func(*fixture) {
		return func(f *fixture) {
			f.write(".github/workflows/x.yml", on+"\npermissions: write-all\njobs: {a: {uses: ./"+publishFile+", secrets: inherit}}")
		}
	}
	expectFindings(t, []finding{
		{"timeout", edit(queueFile, "timeout-minutes: 9", "timeout-minutes: 5"), `^FAIL +omni-publish-queue.yml: timeout-minutes: 5 is shorter .* Set timeout-minutes: 9`},
		{"delay in the step", edit(queueFile, "command: queue", "command: queue\n          max-delay: 20m"), `^FAIL .*Set timeout-minutes: 24`},
		{"delay in the file", func(f *fixture) { f.write(".github/omni-publish.yml", "max-delay: 6m") }, `^FAIL .*Set timeout-minutes: 10`},
		{"budget", edit(queueFile, "command: queue", "command: queue\n          time-budget: 5m"), `^warn .*Set time-budget: 9m`},
		{"no issues", edit(publishFile, "issues: write", "issues: read"), "^FAIL +omni-publish.yml: its token may not write issues. Fix: Add `issues: write`"},
		{"job's own", edit(triageFile, "    runs-on:", "    permissions: {issues: write}\n    runs-on:"), `^FAIL +omni-publish-triage.yml: its token may not write contents`},
		{"no pulls, unneeded", edit(publishFile, "pull-requests: write", ""), allWell},
		{"no pulls, protected", func(f *fixture) {
			f.edit(publishFile, "pull-requests: write", "")
			f.world.GitHub.Set(func(s *fakegithub.Switches) { s.Protected = []string{"main"} })
		}, `^FAIL +omni-publish.yml: its token may not write pull-requests`},
		{"own token", func(f *fixture) {
			f.edit(publishFile, "issues: write", "")
			add("          github-token: ${{ secrets.PAT }}\n")(f)
		}, allWell},
		{"no comment", edit(previewFile, "pull-requests: write", ""), `^warn +omni-publish-preview.yml: .*pull-requests`},
		{"no permissions", edit(previewFile, "permissions:", "env:"), `^warn .*names no permissions`},
		{"no schedule", edit(publishFile, call, ""), `^FAIL +workflows: no schedule picks up .* for devto`},
		{"the queue's schedule", edit(publishFile, call, ""), `!no schedule .* bluesky`},
		{"no caller", func(f *fixture) { f.must(f.root.Remove(dailyFile)) }, `^FAIL +workflows: no schedule picks up .* for devto`},
		{"caller without secrets", edit(dailyFile, "secrets: inherit", ""), `^FAIL .*schedule.yml calls it with no secret`},
		{"caller with less", edit(dailyFile, "issues: write", ""), `^FAIL .*asks to write issues, and \S+schedule.yml, which calls it, may not`},
		{"schedule beside push", edit(publishFile, call, "  schedule: [{cron: 1 2 * * *}]\n"), fragile},
		{"the same as a list", other("on: [schedule, push]"), fragile},
		{"the same in one line", other(`"on": {push: , "schedule": [{cron: "1 2 * * *"}]}`), fragile},
		{"the same by an alias", other("x: &events {push: , schedule: [{cron: 1 2 * * *}]}\non: *events"), fragile},
		{"schedule and by hand", other("on: {workflow_dispatch: , schedule: [{cron: 1 2 * * *}]}"), allWell},
		{"other branch", edit(publishFile, "[main]", "[master]"), `^FAIL .*a push to main.* does not start it`},
		{"no checkout", edit(publishFile, "actions/checkout@v5", "actions/cache@v4"), `^FAIL .*nothing checks the repository out`},
		{"misspelt input", edit(publishFile, "devto-api-key:", "devto_api_key:"), `^FAIL .*did you mean "devto-api-key"`},
		{"secret in the file", edit(publishFile, "${{ secrets.DEVTO_API_KEY }}", "abcdef"), `^FAIL .*devto-api-key is written out in the file. Fix: Revoke`},
		{"no state-key", edit(queueFile, "state-key:", "# state-key:"), `^FAIL +workflows: .*queue.yml has no state-key`},
		{"no triage", func(f *fixture) { f.must(f.root.Remove(triageFile)) }, `^warn +workflows: none runs triage`},
		{"none", func(f *fixture) { f.must(f.root.RemoveAll(".github/workflows")) }, `^FAIL +workflows: none .*init`},
		{"unreadable", func(f *fixture) { f.write(".github/workflows/x.yml", "jobs: [") }, `^warn +workflows: .github/workflows/x.yml: `},
		{"rival", add("      - uses: someone/publish-devto@v2\n"), `^warn .*also runs someone/publish-devto`},
		{"commit step", add("      - run: |\n          git add .\n          git commit -m omni-publish\n"), `^warn .*step 3 of job publish commits only on success`},
		{"commit step with a condition", add("      - {if: github.event_name == 'push', uses: someone/git-auto-commit-action@v5}\n"), `^warn .*only on success`},
		{"commit job", add("  save:\n    needs: publish\n    steps: [{run: git push}]\n"), `^warn .*step 1 of job save commits only on success`},
		{"commit step that always runs", add("      - {if: '!cancelled()', run: git push}\n"), allWell},
	})
}

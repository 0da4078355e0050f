package cli

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakeghost"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakewordpress"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakebluesky"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakesite"
	"github.com/org/omni-publish/pkg/internal/sandbox/faketelegram"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
	"github.com/org/omni-publish/pkg/internal/secret"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){
		"accounts": cmdAccounts, "user": cmdUser, "secret": cmdSecret, "seed": cmdSeed, "delete": cmdDelete, "set": cmdSet,
		"fault": cmdFault, "git-fault": cmdGitFault, "heal": cmdHeal, "moved-in": cmdMovedIn, "release": cmdRelease,
	})
}

func (s *scene) setSecret(ts *testscript.TestScript, variable, value string) {
	s.secrets[value] = true
	if strings.Contains(value, "://") {
		s.secrets[path.Base(value)] = true // A webhook's token.
	}
	ts.Setenv(variable, value)
}

func secretVariable(service string) string {
	profile, _ := all.Profiles.Named(service)
	return config.SecretVariable(profile)
}

func cmdAccounts(ts *testscript.TestScript, s *scene, names []string) {
	for _, name := range names {
		service := sandbox.Service(name)
		switch name {
		case "state-key":
			s.setSecret(ts, "OMNI_PUBLISH_STATE_KEY", secret.NewKey())
			continue
		case "telegram":
			s.setSecret(ts, "TELEGRAM_BOT_TOKEN", faketelegram.Token)
			ts.Setenv("TELEGRAM_CHAT_ID", faketelegram.ChatID)
		case "telegram-channel":
			name, service = "telegram", sandbox.Telegram
			s.setSecret(ts, "TELEGRAM_BOT_TOKEN", faketelegram.Token)
			ts.Setenv("OMNI_PUBLISH_TELEGRAM_CHANNEL", s.world.Telegram.Fields("")["channel"])
		case "standard-site":
			ts.Setenv("OMNI_PUBLISH_STANDARD_SITE", "true")
			continue
		case "bluesky":
			ts.Setenv("BLUESKY_HANDLE", fakebluesky.Handle)
			fallthrough
		default:
			s.setSecret(ts, secretVariable(name), s.world.Platform(service).Secret(""))
			if profile, _ := all.Profiles.Named(name); profile.Optional {
				for field, value := range s.world.Platform(service).Fields("") {
					ts.Setenv(config.Variable(profile, field), value)
				}
				continue
			}
		}
		ts.Setenv(config.EnvName(name+"-url"), s.world.URL(service))
	}
}

// cmdUser opens another account, and puts its secret in a variable that actions get.
func cmdUser(ts *testscript.TestScript, s *scene, args []string) {
	s.setSecret(ts, args[2], s.world.Platform(sandbox.Service(args[0])).AddUser(args[1]))
	ts.Setenv("PASS", ts.Getenv("PASS")+" "+args[2])
}

func cmdSecret(ts *testscript.TestScript, s *scene, args []string) {
	switch p := s.world.Platform(sandbox.Service(args[1])); args[0] {
	case "revoke":
		p.Revoke("")
	case "expire":
		p.Expire("")
	case "replace":
		s.setSecret(ts, secretVariable(args[1]), p.Replace(""))
	default:
		ts.Fatalf("unknown verb %s", args[0])
	}
}

// pairs reads name=value words. A bare word is its own value.
func pairs(args []string) map[string]string {
	values := map[string]string{}
	for _, arg := range args {
		name, value, ok := strings.Cut(arg, "=")
		if values[name] = value; !ok {
			values[name] = name
		}
	}
	return values
}

func number(ts *testscript.TestScript, text string) int {
	if text == "" {
		return 0
	}
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// cmdSeed adds a post that someone else made, and sets $ID and $URL.
func cmdSeed(ts *testscript.TestScript, s *scene, args []string) {
	v := pairs(args[1:])
	seed := sandbox.Post{Owner: v["by"], Title: v["title"], Body: v["body"] + proseOf(ts, v), Canonical: v["canonical"], Tags: strings.Fields(v["tags"]), Public: v["draft"] == ""}
	if v["age"] != "" {
		seed.Created = s.Now().Add(-duration(ts, v["age"]))
	}
	for range max(number(ts, v["times"]), 1) {
		p := s.world.Platform(sandbox.Service(args[0])).Seed(seed)
		ts.Setenv("ID", p.ID)
		ts.Setenv("URL", p.URL)
	}
}

type scheduler interface {
	Posts() []sandbox.Post
	Schedule(id string, at time.Time) bool
}

// scheduleDraft has a platform publish its latest draft after a time; "off" cancels that.
func scheduleDraft(ts *testscript.TestScript, s *scene, on scheduler, after string) {
	var at time.Time
	if after != "off" {
		at = s.Now().Add(duration(ts, after))
	}
	if posts := on.Posts(); len(posts) == 0 || !on.Schedule(posts[len(posts)-1].ID, at) {
		ts.Fatalf("there is no draft to schedule")
	}
}

func cmdDelete(ts *testscript.TestScript, s *scene, args []string) {
	p := s.world.Platform(sandbox.Service(args[0]))
	if posts := p.Posts(); len(posts) == 0 || !p.Delete(posts[len(posts)-1].ID) {
		ts.Fatalf("there is no post to delete")
	}
}

// cmdSet throws one of the stand-ins' switches; "off" throws it back.
func cmdSet(ts *testscript.TestScript, s *scene, args []string) {
	w, on := s.world, !slices.Contains(args, "off")
	switch args[0] {
	case "no-rate-limits":
		w.DevTo.Set(func(sw *fakedevto.Switches) { sw.NoRateLimits = on })
	case "devto-alias":
		w.DevTo.Set(func(sw *fakedevto.Switches) { sw.TagAliases = map[string]string{args[1]: args[2]} })
	case "devto-moved":
		w.DevTo.Move(args[1])
	case "hashnode-delisted":
		w.Hashnode.Delist(args[1])
	case "hashnode-no-pro":
		w.Hashnode.SetUser("", func(a *fakehashnode.Account) { a.NoPro = on })
	case "mastodon-ignores-keys":
		w.Mastodon.Set(func(sw *fakemastodon.Switches) { sw.Keys = fakemastodon.KeysIgnored })
	case "mastodon-is-snac":
		w.Mastodon.Set(func(sw *fakemastodon.Switches) { sw.Software = fakemastodon.Snac })
	case "mastodon-rewrites":
		when := map[string]fakemastodon.Rewriting{"by-default": fakemastodon.RewritesByDefault, "always": fakemastodon.RewritesAlways}[args[1]]
		w.Mastodon.Set(func(sw *fakemastodon.Switches) { sw.Rewrites = when })
	case "mastodon-no-media-scope":
		w.Mastodon.SetUser("", func(a *fakemastodon.Account) { a.Scopes = map[bool][]string{true: fakemastodon.PlainScopes}[on] })
	case "mastodon-no-edits":
		w.Mastodon.Set(func(sw *fakemastodon.Switches) { sw.NoEdits = on })
	case "mastodon-no-source":
		w.Mastodon.Set(func(sw *fakemastodon.Switches) { sw.NoSource = on })
	case "hashnode-deleted-drafts-answer":
		w.Hashnode.Set(func(sw *fakehashnode.Switches) { sw.DeletedDraftsAnswer = on })
	case "hashnode-masks-errors":
		w.Hashnode.Set(func(sw *fakehashnode.Switches) { sw.MaskErrors = on })
	case "hashnode-fails-on":
		w.Hashnode.Set(func(sw *fakehashnode.Switches) { sw.FailsOn = args[1] })
	case "hashnode-schedule":
		scheduleDraft(ts, s, w.Hashnode, args[1])
	case "wordpress-status":
		posts := w.Posts("wordpress")
		sandbox.StandIn[*fakewordpress.Server](w, "wordpress").SetStatus(posts[len(posts)-1].ID, args[1], s.Now().Add(duration(ts, args[2])))
	case "wordpress-refuses-after-saving":
		sandbox.StandIn[*fakewordpress.Server](w, "wordpress").Set(func(sw *fakewordpress.Switches) { sw.RefusesAfterSaving = on })
	case "ghost-schedule":
		scheduleDraft(ts, s, sandbox.StandIn[*fakeghost.Server](w, fakeghost.Service), args[1])
	case "bluesky-access-expired":
		w.Bluesky.ExpireAccess("")
	case "bluesky-refresh-expired":
		w.Bluesky.ExpireRefresh("")
	case "threads-basic-scopes":
		w.Threads.SetUser("", func(a *fakethreads.Account) { a.NoManageReplies, a.NoReadReplies, a.NoDelete = on, on, on })
	case "threads-cannot-fetch":
		w.Threads.Set(func(sw *fakethreads.Switches) { sw.CannotFetch = on })
	case "threads-delete-quota":
		w.Threads.Set(func(sw *fakethreads.Switches) { sw.DeleteQuota = number(ts, args[1]) })
	case "site-missing-for":
		until := s.Now().Add(duration(ts, args[1]))
		w.Site.Set(func(sw *fakesite.Switches) { sw.MissingUntil = until })
	case "private":
		w.GitHub.Set(func(sw *fakegithub.Switches) { sw.Private = on })
	case "no-issues":
		w.GitHub.Set(func(sw *fakegithub.Switches) { sw.NoIssues = on })
	case "no-actions-pulls":
		w.GitHub.Set(func(sw *fakegithub.Switches) { sw.NoActionsPulls = on })
	case "read-only-token":
		s.git.Accept(fakegithub.Token, !on)
	case "read-only-api":
		w.GitHub.Set(func(sw *fakegithub.Switches) { sw.ReadOnly = on })
	case "protected":
		ts.Check(s.repo.Protect(slices.DeleteFunc([]string{"main"}, func(string) bool { return !on })...))
	case "role":
		w.GitHub.AddUser(args[1])
		role := map[string]fakegithub.Role{"read": fakegithub.Read, "triage": fakegithub.Triage, "write": fakegithub.Write}[args[2]]
		w.GitHub.SetUser(args[1], func(a *fakegithub.Account) { a.Role = role })
	default:
		ts.Fatalf("unknown switch %s", args[0])
	}
}

var signals = map[string]os.Signal{"kill": syscall.SIGKILL, "sigterm": syscall.SIGTERM, "sigint": syscall.SIGINT}

func matcher(v map[string]string) sandbox.Matcher {
	switch {
	case v["publishes"] != "":
		return sandbox.Publishes
	case v["writes"] != "":
		return sandbox.Writes
	case v["reads"] != "":
		return sandbox.Reads
	case v["op"] != "":
		return sandbox.Op(v["op"])
	}
	return nil
}

func cmdFault(ts *testscript.TestScript, s *scene, args []string) {
	// What follows "then" starts when this fault first strikes.
	var next []string
	if i := slices.Index(args, "then"); i >= 0 {
		args, next = args[:i], slices.Concat(args[:1], args[i+1:])
	}
	v, fault := pairs(args[1:]), sandbox.Pass()
	switch {
	case v["drop"] != "":
		fault = sandbox.Drop()
	case v["hang"] != "":
		fault = sandbox.Hang()
	case v["html"] != "":
		fault = sandbox.HTML(number(ts, v["html"]))
	case v["body"] != "":
		fault = sandbox.Reply(number(ts, v["status"]), v["body"])
	case v["status"] != "":
		fault = sandbox.Status(number(ts, v["status"]))
	case v["limit"] != "":
		fault = sandbox.RateLimit(duration(ts, v["limit"]))
	case v["redirect"] != "":
		fault = sandbox.Redirect(v["redirect"])
	}
	if v["stored"] != "" {
		fault = fault.AfterEffect()
	} else if v["late"] != "" {
		fault = fault.Late(duration(ts, v["late"]))
	}
	fault = fault.Then(func() {
		if sig := signals[v["signal"]]; sig != nil {
			s.signal(sig)
		}
		if next != nil {
			cmdFault(ts, s, next)
		}
	})
	s.world.Inject(sandbox.Rule{Service: sandbox.Service(args[0]), Match: matcher(v), Skip: number(ts, v["skip"]), Times: number(ts, v["times"]), Fault: fault})
}

// cmdGitFault does the same for the pushes to one ref.
func cmdGitFault(ts *testscript.TestScript, s *scene, args []string) {
	v, seen := pairs(args[1:]), new(atomic.Int64)
	skip, times, fault := number(ts, v["skip"]), number(ts, v["times"]), gittest.Pass()
	switch {
	case v["drop"] != "":
		fault = gittest.Drop()
	case v["hang"] != "":
		fault = gittest.Hang()
	case v["status"] != "":
		fault = gittest.Status(number(ts, v["status"]))
	}
	if v["stored"] != "" {
		fault = fault.AfterEffect()
	}
	if sig := signals[v["signal"]]; sig != nil {
		fault = fault.Then(func() { s.signal(sig) })
	}
	s.git.Hook(func(r gittest.Request) gittest.Fault {
		if !r.Push || !strings.HasSuffix(r.Refs[0], args[0]) {
			return gittest.Pass()
		}
		if n := int(seen.Add(1)); n <= skip || times > 0 && n > skip+times {
			return gittest.Pass()
		}
		if v["ng"]+v["unpack"] != "" {
			return gittest.Report(cmp.Or(v["unpack"], "ok"), "ng "+r.Refs[0]+" "+cmp.Or(v["ng"], "unpacker error"), v["says"])
		}
		if path := v["race"]; path != "" {
			old, _ := s.repo.Git("show", "main:"+path)
			_, err := s.repo.Commit("main", map[string]string{path: fmt.Sprintf("%sA line that raced the commit.\n", old)})
			must(err)
		}
		return fault
	})
}

func cmdHeal(_ *testscript.TestScript, s *scene, _ []string) {
	s.world.Heal()
	s.git.Hook(nil)
}

// cmdMovedIn writes articles that another tool has put on dev.to, with its id in each.
func cmdMovedIn(ts *testscript.TestScript, s *scene, args []string) {
	ts.Check(os.MkdirAll(ts.MkAbs("blog/posts"), 0o755))
	for i := range number(ts, args[0]) {
		p := s.world.DevTo.Seed(sandbox.Post{Title: fmt.Sprint("As it was titled there ", i+1), Body: "Words.", Public: true})
		text := fmt.Sprintf("---\ntitle: Old %d\nid: %s\n---\nWords %[1]d.\n", i+1, p.ID)
		ts.Check(os.WriteFile(ts.MkAbs(fmt.Sprintf("blog/posts/old-%d.md", i+1)), []byte(text), 0o600))
	}
}

// cmdRelease makes a release on GitHub, which starts no run.
func cmdRelease(ts *testscript.TestScript, s *scene, args []string) {
	v := pairs(args[1:])
	release := fakegithub.Release{Tag: args[0], Body: strings.ReplaceAll(v["notes"], `\n`, "\r\n"), Draft: v["draft"] != "", Prerelease: v["prerelease"] != "", Published: s.Now()}
	if v["age"] != "" {
		release.Published = s.Now().Add(-duration(ts, v["age"]))
	}
	s.world.GitHub.Set(func(sw *fakegithub.Switches) { sw.Releases = append(sw.Releases, release) })
}

// Package doctor checks a repository's set-up, from credentials to workflow
// files. It posts nothing and records nothing.
package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// A Doctor examines one repository.
type Doctor struct {
	Config *config.Config
	// Mistakes are what was wrong with Config's file.
	Mistakes error
	Files    fs.FS
	// Accounts are those of Config that are on.
	Accounts []engine.Account
	HTTP     *platform.HTTP
	// Origin returns the author's site, or nil if it is not to be asked, and what is wrong with site-dir.
	Origin func() (livesite.Origin, error)
	// Connect reaches the repository. Even with an error it gives the folder of workflows.
	Connect func() (Home, error)
}

// A Home is where the repository is kept.
type Home struct {
	Store store.Store
	// Forge is nil if no API is known for the host.
	Forge *forge.Client
	// Workflows is the folder whose workflows the forge runs.
	Workflows string
	// TokenFix says how to get a token that Store takes. It is empty in the Action.
	TokenFix string
}

// A Verdict is how a check came out.
type Verdict string

// The verdicts. After a Failure something does not work; a Warning is about
// what may not, or could not be checked.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warn"
	Failure Verdict = "FAIL"
)

// A Check is one finding.
type Check struct {
	Verdict               Verdict
	Subject, Message, Fix string
}

// String puts the check on one line.
func (c Check) String() string {
	text := c.Message
	if c.Fix != "" {
		text = strings.TrimSuffix(text, ".") + ". Fix: " + c.Fix
	}
	return fmt.Sprintf("%-4s  %s: %s", c.Verdict, c.Subject, strings.Join(strings.Fields(text), " "))
}

// findings are the checks on one subject.
type findings struct {
	subject string
	checks  []Check
}

func (f *findings) ok(format string, args ...any) { f.add(OK, "", format, args...) }

func (f *findings) add(v Verdict, fix, format string, args ...any) {
	f.checks = append(f.checks, Check{v, f.subject, fmt.Sprintf(format, args...), fix})
}

// An examination is one run of the checks.
type examination struct {
	Doctor
	findings
	home Home
	// state and branch are empty if they could not be read.
	state     *ledger.State
	branch    string
	protected bool
	// gitOnly reports a host that is known for nothing but git.
	gitOnly bool
	// locator is nil if there is no site to ask. connected are the accounts that answered.
	locator   *locate.Locator
	connected []engine.Account
}

// Run makes the checks. One that fails stops no other, but for the config file.
func (d Doctor) Run(ctx context.Context) []Check {
	x := &examination{Doctor: d, state: ledger.NewState(), branch: checkout.ShortName(d.Config.Branch)}
	// The other checks need to know the repository, but it is reported after the accounts.
	x.checkRepository(ctx)
	repository := x.checks
	x.findings = findings{subject: "config"}
	for _, mistake := range each(d.Mistakes) {
		x.add(Failure, "", "%s", mistake)
	}
	x.checkSite(ctx)
	if x.subject = "accounts"; d.Mistakes != nil {
		// The line that was not read may hold an address, without which a secret would go to another host.
		x.add(Warning, "Correct "+d.Config.File+" first.", "not checked")
	} else {
		x.checkAccounts(ctx)
		x.checkCanonicals(ctx)
		x.checkProofs(ctx)
		x.checkTelegram(ctx)
	}
	x.checks = append(x.checks, repository...)
	x.checkWorkflows()
	return x.checks
}

// each returns the messages of the mistakes that config.Load found.
func each(err error) (messages []string) {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		for _, mistake := range joined.Unwrap() {
			messages = append(messages, mistake.Error())
		}
	}
	return messages
}

func (x *examination) checkRepository(ctx context.Context) {
	x.subject = "repository"
	var err error
	if x.home, err = x.Connect(); err != nil {
		x.add(Failure, "Run doctor in a clone of the repository.", "%v", err)
		return
	}
	x.gitOnly = x.home.Forge == nil
	x.checkLedger(ctx, x.home.Store)
	x.checkBranch(ctx, x.home.Store, x.home.Forge)
	x.checkIssues(ctx, x.home.Forge)
}

func (x *examination) checkLedger(ctx context.Context, remote store.Store) {
	x.subject = "ledger"
	ref := x.Config.StateRef
	l, err := ledger.Open(ctx, remote, ref, x.HTTP.Clock, rand.Reader)
	if errors.Is(err, ledger.ErrUnreadable) {
		x.add(Failure, "", "nothing is sent, because %v", err)
		return
	} else if err != nil {
		x.gitFault(err, "reading "+ref)
		return
	}
	x.state = l.State()
	if items := slices.Collect(x.state.Items()); len(items)+len(x.state.Accounts()) == 0 {
		x.ok("%s is empty; the first run starts it", ref)
	} else {
		x.ok("%s records %s and %s", ref, phrase.Count(len(items), "item"), phrase.Count(len(x.state.Accounts()), "account"))
	}
	if server, ok := remote.(interface{ CanPush(context.Context) error }); ok {
		if err := server.CanPush(ctx); err != nil {
			x.gitFault(err, "asking to push")
		} else {
			x.ok("this run's token may push")
		}
	}
}

func (x *examination) gitFault(err error, doing string) {
	fix := "Check the repository's address, or try again later."
	if errors.Is(err, store.ErrDenied) {
		fix = "Give the workflow `contents: write`."
		if x.home.TokenFix != "" {
			fix = "To run it here, " + x.home.TokenFix + "."
		}
	}
	x.add(Failure, fix, "%s: %v", doing, err)
}

func (x *examination) checkBranch(ctx context.Context, remote store.Store, api *forge.Client) {
	x.subject = "branch"
	tip, err := remote.Read(ctx, cmp.Or(x.Config.Branch, store.DefaultBranch))
	if err != nil {
		x.gitFault(err, "reading it")
		return
	}
	if tip.Commit == "" {
		x.add(Failure, "Push it, or correct the branch setting.", "the repository has no %s", cmp.Or(x.branch, "default branch"))
		return
	}
	x.branch = checkout.ShortName(tip.Ref)
	if api != nil && x.Config.WriteBack == config.WriteBackCommit {
		x.protected, err = api.Protected(ctx, x.branch)
	}
	switch {
	case err != nil:
		x.add(Warning, "Try again later.", "%s publishes, but whether it is protected is not known: %v", x.branch, err)
	case x.protected:
		x.add(Warning, `Set write-back: pull-request. On GitHub, turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General; `+
			"on Gitea or Forgejo, pass a collaborator's token as github-token.",
			"%s publishes and is protected, so URLs may have to be written back in a pull request", x.branch)
	default:
		x.ok("%s publishes", x.branch)
	}
}

func (x *examination) checkIssues(ctx context.Context, api *forge.Client) {
	x.subject = "issues"
	if api == nil {
		x.add(Warning, "On Gitea or Forgejo, set GITHUB_API_URL to the server's address and /api/v1.",
			"no API is known for this host, so problems go to the log, Telegram and the exit code")
		return
	}
	switch about, err := api.Repository(ctx); {
	case err != nil:
		x.add(Warning, "Check the token, or try again later.", "not checked: %v", err)
	case !about.HasIssues:
		x.add(Failure, "Turn them on in the repository's settings.", "they are turned off, so there can be no watchdog issue")
	default:
		x.ok("they are turned on, for the watchdog")
	}
}

// Package doctor checks a repository's set-up, from credentials to workflow
// files. It posts nothing and records nothing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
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
	// Connect reaches the repository. The client is nil if it is not on GitHub.
	Connect func() (store.Store, *forge.Client, error)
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

// Run makes the checks. One that fails stops no other, but for the config file.
func (d *Doctor) Run(ctx context.Context) []Check {
	f, repo := &findings{subject: "config"}, d.examineRepository(ctx)
	for _, mistake := range each(d.Mistakes) {
		f.add(Failure, "", "%s", mistake)
	}
	f.checks = append(f.checks, d.checkSite(ctx)...)
	if f.subject = "accounts"; d.Mistakes != nil {
		// The line that was not read may hold an address, without which a secret would go to another host.
		f.add(Warning, "Correct "+d.Config.File+" first.", "not checked")
	} else {
		f.checks = slices.Concat(f.checks, d.checkAccounts(ctx, repo), d.checkTelegram(ctx))
	}
	return slices.Concat(f.checks, repo.checks, d.checkWorkflows(repo))
}

// each returns the messages of the mistakes that config.Load found.
func each(err error) []string {
	var messages []string
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		for _, mistake := range joined.Unwrap() {
			messages = append(messages, mistake.Error())
		}
	}
	return messages
}

// repository is what the other checks need to know of it.
type repository struct {
	checks []Check
	// state is nil, and branch empty, if they could not be read.
	state     *ledger.State
	branch    string
	protected bool
}

func (r *repository) account(name string) ledger.Account {
	if r.state == nil {
		return ledger.Account{}
	}
	account, _ := r.state.Account(name)
	return account
}

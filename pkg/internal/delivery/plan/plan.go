// Package plan brings the ledger into line with the branch: which item each file
// is, and what each account is owed. It makes no request, and its result depends
// only on the articles, the ledger, the settings and the time.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A Plan is one pass over the ledger. Fill in the exported inputs, call the
// methods that the command needs, and then read the findings.
type Plan struct {
	Tx     *ledger.Tx
	View   *checkout.View
	Config *config.Config
	Now    time.Time
	// Accounts names those that this run has settings for.
	Accounts []string
	Render   func(*site.Entry, render.Target) (post.Post, []post.Problem)

	// Findings are the problems that this pass is the first to see. One account's
	// may repeat another's.
	Findings []Finding
	// Rejected are the jobs that it turned down.
	Rejected []ledger.JobID
	// Outdated are the articles that are left to a checkout of the tip.
	Outdated []string

	// sendable maps each article job that this run may send to the file that it has for it.
	sendable map[ledger.JobID]*site.Entry
	// lines maps the item of each line in the queue file to its digest.
	lines map[string]string
}

// A Finding is a problem in a file.
type Finding struct {
	Path string
	post.Problem
}

// Paths returns the files whose text at the tip a plan needs, beyond the articles.
func Paths(s *ledger.State, c *config.Config) []string {
	var paths []string
	if c.QueueFile != "" {
		paths = append(paths, c.QueueFile)
	}
	for item := range s.Items() {
		if item.Kind == ledger.Article && len(item.Pitch.Audience) > 0 {
			paths = append(paths, item.Source)
		}
	}
	return paths
}

// Has reports whether this run has the item as it now is on the branch, and may
// send it to the account.
func (p *Plan) Has(item ledger.Item, account string, social bool) bool {
	_, addressed := item.Pitch.Audience[account]
	switch {
	case item.Gone || social && (!addressed || TooOld(item, p.Now)):
		return false
	case item.Kind == ledger.Line:
		return p.lines[item.ID] == item.Digest
	case item.Kind != ledger.Article:
		return true
	case social:
		return p.View.Digest(item.Source) == item.Digest
	}
	e := p.sendable[ledger.JobID{Account: account, Item: item.ID}]
	return e != nil && e.Path == item.Source && e.Digest == item.Digest
}

// Settings identifies the settings by which articles are found and addressed.
func Settings(c *config.Config) string {
	return hash(fmt.Sprint(c.Site.Articles, c.Site.Generator, c.Site.SiteURL, c.Site.Permalink, c.Site.Sources, c.Location, c.Since))
}

// accounts returns the ledger's accounts of one sort that are in use.
func (p *Plan) accounts(social bool) []ledger.Account {
	return slices.DeleteFunc(slices.Clone(p.Tx.Accounts()), func(a ledger.Account) bool { return a.Social != social || a.Retired })
}

// job returns the item's job on the account.
func (p *Plan) job(account string, item ledger.Item) (ledger.Job, bool) {
	return p.Tx.Job(ledger.JobID{Account: account, Item: item.ID})
}

// withhold sets a job aside, unless triage or an open attempt has it.
func (p *Plan) withhold(job ledger.Job, why string) {
	if !job.InDoubt() && !job.Dismissed {
		job.Skip(why)
		job.Survey = false
		p.Tx.PutJob(job)
	}
}

// withdraw sets all of an item's jobs aside.
func (p *Plan) withdraw(item ledger.Item, why string) {
	for job := range p.Tx.JobsOf(item.ID) {
		p.withhold(job, why)
	}
}

// posted reports whether the item is, or may be, on any platform.
func posted(s *ledger.State, item ledger.Item) bool {
	for job := range s.JobsOf(item.ID) {
		if job.Exists() || job.InDoubt() {
			return true
		}
	}
	return false
}

// holdIfInDoubt flags the waiting jobs of an item that may be another in disguise.
func (p *Plan) holdIfInDoubt(item ledger.Item) {
	if len(item.Doubt) == 0 {
		return
	}
	var others []string
	for _, id := range item.Doubt {
		other, _ := p.Tx.Item(id)
		others = append(others, p.describe(other))
	}
	for job := range p.Tx.JobsOf(item.ID) {
		if job.Waiting() {
			job.Hold(p.Now, "it appeared in place of "+strings.Join(others, " and ")+", and may be the same post")
			p.Tx.PutJob(job)
		}
	}
}

func (p *Plan) describe(item ledger.Item) string {
	for job := range p.Tx.JobsOf(item.ID) {
		if job.Remote.URL != "" {
			return fmt.Sprintf("%s (%s)", item.Label(), job.Remote.URL)
		}
	}
	return item.Label()
}

func (p *Plan) find(path string, problem post.Problem) {
	p.Findings = append(p.Findings, Finding{path, problem})
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// maxID keeps a job's id short enough to read and to paste.
const maxID = 48

// newID makes an id of a name, from letters that need no quoting anywhere.
func newID(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.'
	})
	id := strings.Join(words, "-")
	if id = strings.Trim(id[:min(len(id), maxID)], "-."); id == "" {
		return hash(name)[:8]
	}
	return id
}

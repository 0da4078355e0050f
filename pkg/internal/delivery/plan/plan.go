// Package plan decides. A Plan brings the ledger into line with the branch: which
// item each file is, and what each account is owed. An Agenda then gives each job
// its Decision, which the engine carries out and the reports print.
//
// It makes no request and reads no clock: the same articles, ledger, settings and
// time give the same result.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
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
	// AfterLoss reports that the ledger is known to have been lost just now.
	AfterLoss bool
	// ReadsPages reports that a body which is to come from the site does, and never from the file.
	ReadsPages bool
	// Editor names another command, to which this run leaves the edits on any account that it has had.
	// Each workflow may render with inputs of its own, and two would undo each other's edits for ever.
	Editor string
	// RawURL is as in render.Options.
	RawURL func() string
	Render func(*site.Entry, render.Target) (post.Post, []post.Problem)

	// Findings are the problems that this pass is the first to see. One account's
	// may repeat another's.
	Findings []Finding
	// Rejected are the jobs that it turned down.
	Rejected []ledger.Job
	// Outdated are the articles that are left to a checkout of the tip.
	Outdated []string
	// OldNotes are the new articles that are backlog because they were notes elsewhere on the branch.
	OldNotes []string
	// NewlyRead are those that are backlog because no earlier version read them.
	NewlyRead []string
	// Leftovers are the articles that it is the first to see withdrawn.
	Leftovers []Leftover

	// Unread are the jobs whose post cannot be worked out until the article's page has been read.
	Unread []ledger.JobID

	// sendable maps each article job that this run may send to the file that it has for it.
	sendable map[ledger.JobID]*site.Entry
	// distant marks those that no run will reach today.
	distant map[ledger.JobID]bool
	// copies has the paths of the files that are held as look-alikes.
	copies map[string]bool
	// lines maps the item of each line in the queue file to its digest.
	lines map[string]string
	// places says where announcements are written, and stale has the items whose pictures this checkout lacks.
	places map[ledger.JobID]Place
	stale  map[string]bool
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
		owes := len(item.Announcement.Audience) > 0
		for job := range s.JobsOf(item.ID) {
			owes = owes || job.Waiting() && (job.Retracted() || job.Want().Correction != nil)
		}
		if origin := s.Origin(item); owes && origin.Kind == ledger.Article {
			paths = append(paths, origin.Source)
		}
	}
	return paths
}

// HasArticles reports whether the articles have been planned.
func (p *Plan) HasArticles() bool { return p.sendable != nil }

// Has reports whether this run has the item as it now is on the branch, and may
// send it to the account.
func (p *Plan) Has(item ledger.Item, account ledger.Account) bool {
	job, _ := p.job(account.Name, item)
	origin, announces := p.Tx.Origin(item), account.Role == ledger.Announcements
	if job.Exists() { // A reply or a reshare keeps up with its origin only while it has yet to go.
		item.Digest = origin.Digest
	}
	switch {
	case item.Gone || origin.Gone:
		return job.Operation() == ledger.Remove // Deleting the file does not take the request back.
	case p.stale[item.ID] || len(origin.Resembles) > 0 && item.Parent != "":
		return false
	case item.Displaced && !job.Exists():
		return false
	case announces && !job.Exists() && !job.Standing().Search && (!item.Announcement.Includes(account.Name) || expired(item, p.Now)):
		return false
	case origin.Kind == ledger.Line:
		return p.lines[origin.ID] == item.Digest
	case origin.Kind != ledger.Article:
		return true
	case announces || job.Retracted():
		return p.View.Digest(origin.Source) == item.Digest
	}
	e := p.sendable[ledger.JobID{Account: account.Name, Item: item.ID}]
	return e != nil && e.Path == item.Source && e.Digest == item.Digest
}

// Posts plans what is not an article.
func (p *Plan) Posts() {
	p.QueueFile()
	p.releases()
	p.expire()
	if p.Config.Text != "" && !p.Config.WordsRelease() {
		p.Text(p.Config.Text)
	}
}

// listen makes ready for voices, and returns how they are to be rendered.
func (p *Plan) listen() render.Options {
	if p.places == nil {
		p.places, p.stale = map[ledger.JobID]Place{}, map[string]bool{}
	}
	options := p.Config.Render
	if p.RawURL != nil {
		options.RawURL = p.RawURL
	}
	return options
}

// RoleOf returns what the accounts of a platform are sent.
func RoleOf(profile *platform.Profile) ledger.Role {
	if profile.Announces() {
		return ledger.Announcements
	}
	return ledger.Articles
}

// Enter returns the ledger's record of an account, as one that is in use on that platform.
func Enter(s *ledger.State, name string, profile *platform.Profile) ledger.Account {
	account, known := s.Account(name)
	account.Platform, account.Role, account.Host, account.Retired = profile.Name, RoleOf(profile), profile.HostOf(name), false
	if host, _ := s.Account(account.Host); !known && host.Pause.On() {
		account.Pause = host.Pause
	}
	return account
}

// accounts returns the ledger's accounts with that role that are in use.
func (p *Plan) accounts(role ledger.Role) []ledger.Account {
	return slices.DeleteFunc(slices.Clone(p.Tx.Accounts()), func(a ledger.Account) bool { return a.Role != role || a.Retired })
}

// job returns the item's job on the account.
func (p *Plan) job(account string, item ledger.Item) (ledger.Job, bool) {
	return p.Tx.Job(ledger.JobID{Account: account, Item: item.ID})
}

// withhold sets a job aside, unless triage or an open claim has it, or its post is to be removed.
func (p *Plan) withhold(job ledger.Job, why ledger.Reason) {
	if !job.InDoubt() && !job.Dismissed() && job.Retraction().Asked != ledger.Remove {
		job.Ask(p.Now, "")
		job.Skip(why)
		p.Tx.PutJob(job)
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

func (p *Plan) find(path string, problems ...post.Problem) {
	for _, problem := range problems {
		p.Findings = append(p.Findings, Finding{path, problem})
	}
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

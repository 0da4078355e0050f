package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/page"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

const (
	// previewPatience is how long a preview waits for what it can do without.
	previewPatience = 10 * time.Second
	// summaryRoom is within the runner's limit of 1 MiB.
	summaryRoom = 900 << 10
)

func runPreview(ctx context.Context, in *invocation) error {
	p, err := in.buildPreview(ctx)
	if err == nil && in.subject != "" {
		p, err = p.Only(in.subject)
	}
	if err != nil {
		if in.options.json {
			err = errors.Join(err, in.printJSON(p.Document()))
		}
		return err
	}
	if pull := in.Job.Event.PullRequest.Number; pull > 0 && in.Job.PullRequest() && in.subject == "" {
		p = in.reviewPull(ctx, p, pull)
	}
	for _, annotation := range p.Annotations() {
		in.Runner.Annotate(annotation)
	}
	if in.options.json {
		err = in.printJSON(p.Document())
	} else {
		err = in.print(p.Table() + "\n")
	}
	if in.Runner.Actions {
		err = errors.Join(err, in.Runner.AddSummary(p.Markdown(summaryRoom)))
	}
	if dir := in.Config.HTML; dir != "" {
		if in.action && !filepath.IsAbs(dir) {
			dir = filepath.Join(in.dir, dir)
		}
		if failure := page.Write(dir, p, in.Files); failure != nil {
			return errors.Join(err, fmt.Errorf("html: %w", failure))
		}
		in.Runner.Logf("Open %s", filepath.Join(dir, page.Index))
	}
	return cmp.Or(err, green(in.Config.FailOn == config.FailOnNever || !p.Fails()))
}

// buildPreview makes requests only with a GitHub token or site-check, and does without
// the answers if they do not come.
func (in *invocation) buildPreview(ctx context.Context) (preview.Preview, error) {
	in.trial = true
	if err := in.load(); err != nil {
		return preview.Preview{}, err
	}
	s, err := site.Open(in.Files, in.Config.Site.At(in.Clock.Now()))
	if err != nil {
		return preview.Preview{}, err
	}
	in.Config.Render.RawURL = sync.OnceValue(func() string { return in.previewRawURL(ctx) })
	input := preview.Input{Config: in.Config, Site: s}
	var start checkout.Start
	if input.Ledger, start = in.past(ctx, "preview"); publishes(in.Files) {
		input.Start = &start
	}
	origin, err := in.Origin()
	if err != nil {
		in.remark(runner.Warning, "%v. The preview does without it.", err)
	}
	locator := locate.Locator{Site: s, Origin: origin, Now: in.Clock.Now}
	locator.All(ctx, input.Ledger, in.Config)
	for _, trouble := range locator.Troubles() {
		in.remark(runner.Warning, "%s", trouble)
	}
	for _, section := range s.LeftOut() {
		if in.subject == "" {
			in.remark(runner.Warning, "%s", preview.LeftOut(section))
		}
	}
	for _, u := range s.Unreached(s.Submodules()) {
		if in.subject == "" {
			in.remark(runner.Warning, "%s", u)
		}
	}
	input.Now = in.Clock.Now()
	return preview.Build(input), nil
}

// publishes reports whether one of the repository's workflows does.
func publishes(files fs.FS) bool {
	all, _ := workflow.ReadAll(files) // GitHub does not run what cannot be read.
	return slices.ContainsFunc(workflow.Uses(all), func(u workflow.Use) bool { return u.Runs(run.Publish) })
}

// past returns what a forecast can know of earlier runs: the ledger or, failing that, what the clone's history says.
func (in *invocation) past(ctx context.Context, forecast string) (*ledger.State, checkout.Start) {
	_ = in.wire() // A folder that is no clone has no ledger.
	if state := in.forecastLedger(ctx, forecast); state != nil {
		return state, checkout.Start{}
	}
	return nil, checkout.FindStart(in.dir, in.workflowDir())
}

func (in *invocation) forecastLedger(ctx context.Context, forecast string) *ledger.State {
	if in.Store == nil || in.home.token == "" {
		return nil
	}
	ctx, cancel := in.Clock.WithTimeout(ctx, previewPatience)
	defer cancel()
	l, err := ledger.Open(ctx, in.Store, in.Config.StateRef, in.Clock, in.Rand)
	if err != nil {
		in.remark(runner.Warning, "The %s does without the ledger on %s: %v", forecast, in.Config.StateRef, err)
		return nil
	}
	return l.State()
}

// previewRawURL takes a repository for public unless GitHub says otherwise.
func (in *invocation) previewRawURL(ctx context.Context) string {
	if in.Forge == nil {
		return ""
	}
	ctx, cancel := in.Clock.WithTimeout(ctx, previewPatience)
	defer cancel()
	known := &in.Job.Event.Repository
	if known.Private == nil && in.home.token != "" {
		if repository, err := in.Forge.Repository(ctx); err == nil {
			known.Private, known.DefaultBranch = &repository.Private, repository.DefaultBranch
		}
	}
	if known.Private == nil {
		known.Private = new(false)
		in.remark(runner.Notice, "Some files would be served from %s, which the preview takes to be public. With GITHUB_TOKEN set, it asks GitHub.", in.Job.Repository)
	}
	address, _ := in.RawURL(ctx, cmp.Or(in.Config.Branch, known.DefaultBranch, store.DefaultBranch)) // It has nothing left to ask.
	return address
}

// reviewPull narrows the preview to a pull request's changes, and comments there.
func (in *invocation) reviewPull(ctx context.Context, p preview.Preview, number int) preview.Preview {
	if in.Forge == nil {
		return p
	}
	paths, err := in.Forge.ChangedFiles(ctx, number)
	if err != nil {
		in.remark(runner.Warning, `The pull request's files cannot be listed, so every article counts; check that the workflow has the permission "pull-requests: write" (%v)`, err)
		return p
	}
	if p = p.Changed(paths); in.Config.DryRun {
		return p
	}
	switch err := p.Comment(ctx, in.Forge, number); {
	case forge.Status(err) == http.StatusForbidden:
		in.remark(runner.Notice, `The token may not comment, so the preview is in the job's summary alone. A fork's token never may; any other needs the permission "pull-requests: write".`)
	case err != nil:
		in.remark(runner.Warning, "The pull request's comment is not up to date: %v", err)
	}
	return p
}

func (in *invocation) remark(level runner.Level, format string, args ...any) {
	in.Runner.Annotate(runner.Annotation{Level: level, Message: fmt.Sprintf(format, args...)})
}

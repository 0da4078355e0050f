package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// An invocation is what the program was asked to do, and where.
type invocation struct {
	system
	// App has its settings and files after load, and its repository after wire.
	app.App
	// action reports that the settings are inputs, and the repository the job's.
	action bool
	// trial reports a preview or a rehearsal.
	trial bool

	given    map[string]string
	options  options
	args     []string
	dir      string
	dirGiven bool
	// subject is the job that status is about, or the file that preview is; decision, triage's command.
	subject  string
	decision *triage.Command

	home    home
	root    *os.Root
	closers []io.Closer
}

func (in *invocation) close() {
	for _, c := range in.closers {
		_ = c.Close() // Only scratch files and read-only handles are left.
	}
}

// load opens the folder and reads the settings. After a mistake in those, Config
// is still fit for reporting it.
func (in *invocation) load() error {
	if in.Files == nil {
		root, err := os.OpenRoot(in.dir)
		if err != nil {
			return config.Usagef("%s is not a folder that can be read: %w", in.dir, errors.Unwrap(err))
		}
		in.root, in.Files, in.closers = root, root.FS(), append(in.closers, root)
	}
	return in.loadFrom(in.Files)
}

func (in *invocation) loadFrom(files fs.FS) (err error) {
	in.Config, err = config.Load(config.Sources{Platforms: in.platforms, Given: in.given, Getenv: in.Runner.Getenv, Files: files, Trial: in.trial})
	for _, secret := range in.Config.Secrets {
		in.Runner.Scrubber.Add(secret)
	}
	if dir := filepath.FromSlash(strings.ReplaceAll(in.Config.SiteDir, `\`, "/")); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(in.dir, dir)
		}
		in.Built = os.DirFS(dir)
	}
	return err
}

// connect loads the settings, and wires the program to its repository. A mistake
// in the settings goes to the watchdog too, unless it is in what a person has just typed.
func (in *invocation) connect(ctx context.Context, c command) error {
	mistake := in.load()
	if in.Config == nil {
		return mistake
	}
	err := in.wire()
	if first := in.Config; err == nil {
		mistake = in.CompleteSettings(ctx, in.loadFrom, mistake)
		if in.Config.RequestTimeout != first.RequestTimeout || !slices.Equal(in.Config.RetryDelays, first.RetryDelays) {
			err = in.wire()
		}
	}
	_, usage := errors.AsType[config.UsageError](mistake)
	if mistake != nil && err == nil && (in.action || !usage) && c.records && c.name != run.Triage {
		in.Fail(ctx, c.name, mistake)
		return errors.Join(errReported, mistake)
	}
	return cmp.Or(mistake, err)
}

// wire sets Store and Forge from the loaded settings, and makes no request.
// After an error neither is set.
func (in *invocation) wire() (err error) {
	if !in.action {
		if in.home, err = in.useOrigin(); err != nil {
			return err
		}
		in.TokenFix = in.home.fix(in.home.host)
	} else if in.home = homeOfJob(in.Job, in.Config.GitHubToken); in.Job.Repository == "" {
		return config.Usagef("GITHUB_REPOSITORY is not set, so this is not a workflow job; give a command")
	}
	if in.Job.Workflow == "" {
		in.Job.Workflow = workflow.Find(in.Files, in.Job.WorkflowName, in.Job.ID)
	}
	remote, err := gitremote.New(in.home.address, in.home.token, in.Transport, in.Config.RequestTimeout)
	if err != nil {
		return err
	}
	if in.home.api != "" && strings.Count(in.Job.Repository, "/") == 1 {
		in.Forge, err = forge.New(forge.Options{
			APIURL: in.home.api, Token: in.home.token, Repository: in.Job.Repository,
			HTTP: in.HTTP(), RetryDelays: in.Config.RetryDelays, Scrubber: in.Runner.Scrubber,
		})
	}
	if err == nil {
		in.Store, in.closers = remote, append(in.closers, remote)
	}
	return err
}

// useOrigin completes Job from the clone in the folder, and returns its origin.
func (in *invocation) useOrigin() (home, error) {
	clone, err := checkout.OpenClone(in.dir)
	if err != nil {
		return home{}, err
	}
	in.Job.Ref, in.Job.Commit = cmp.Or(clone.Ref, in.Job.Ref), clone.Commit
	address := clone.Origin
	origin, err := url.Parse(address)
	if err != nil || origin.Host == "" {
		h := homeOfClone(&url.URL{}, &in.Job, in.Runner.Getenv)
		if h.address = address; !strings.Contains(address, "://") && !filepath.IsAbs(address) {
			h.address, err = filepath.Abs(filepath.Join(in.dir, address))
			return h, err
		}
		return h, nil
	}
	h := homeOfClone(origin, &in.Job, in.Runner.Getenv)
	password, _ := origin.User.Password()
	in.Runner.Scrubber.Add(password)
	in.Runner.Scrubber.Add(h.token)
	return h, nil
}

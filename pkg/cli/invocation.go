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
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// An invocation is what the program was asked to do, and where.
type invocation struct {
	system
	runner *runner.Runner
	job    runner.Job
	// action reports that the settings are inputs, and the repository the job's.
	action bool

	given    map[string]string
	options  options
	args     []string
	dir      string
	dirGiven bool
	// subject is the job that status is about; decision, triage's command.
	subject  string
	decision *triage.Command

	root    *os.Root
	files   fs.FS
	config  *config.Config
	closers []io.Closer
}

func (in *invocation) close() {
	for _, c := range in.closers {
		_ = c.Close() // Only scratch files and read-only handles are left.
	}
}

// load opens the folder and reads the settings. After a mistake in those, config
// is still fit for reporting it.
func (in *invocation) load() (err error) {
	if in.files == nil {
		root, err := os.OpenRoot(in.dir)
		if err != nil {
			return config.Usagef("%s is not a folder that can be read: %w", in.dir, errors.Unwrap(err))
		}
		in.root, in.files, in.closers = root, root.FS(), append(in.closers, root)
	}
	in.config, err = config.Load(config.Sources{Platforms: in.platforms, Given: in.given, Getenv: in.runner.Getenv, Files: in.files})
	for _, secret := range in.config.Secrets {
		in.runner.Scrubber.Add(secret)
	}
	return err
}

// connect loads the settings, and returns the program wired to its repository.
// A mistake in the settings of an unattended run goes to the watchdog too.
func (in *invocation) connect(ctx context.Context, c command) (*app.App, error) {
	mistake := in.load()
	if in.config == nil {
		return nil, mistake
	}
	a, err := in.newApp()
	if mistake != nil && err == nil && in.action && c.records && c.name != run.Triage {
		a.Fail(ctx, c.name, mistake)
		return nil, errors.Join(errReported, mistake)
	}
	return a, cmp.Or(mistake, err)
}

// unwiredApp has the loaded settings, and no repository.
func (in *invocation) unwiredApp() *app.App {
	return &app.App{Config: in.config, Runner: in.runner, Job: in.job, Files: in.files, Clock: in.clock, Rand: in.rand, Transport: in.transport}
}

// newApp wires the loaded settings to the repository, and makes no request.
func (in *invocation) newApp() (*app.App, error) {
	a := in.unwiredApp()
	address, token := in.job.ServerURL+"/"+in.job.Repository, in.config.GitHubToken
	if !in.action {
		var err error
		if address, err = in.useOrigin(&a.Job); err != nil {
			return nil, err
		}
	} else if in.job.Repository == "" {
		return nil, config.Usagef("GITHUB_REPOSITORY is not set, so this is not a workflow job; give a command")
	}
	if u, err := url.Parse(address); err != nil || !platform.Confidential(u) || !onHost(in.job.ServerURL, u.Host) && !platform.Loopback(u.Hostname()) {
		token = ""
	}
	remote, err := gitremote.New(address, token, in.transport, in.config.RequestTimeout)
	if err != nil {
		return nil, err
	}
	a.Store, in.closers = remote, append(in.closers, remote)

	api := in.job.APIURL
	if api == "" && onHost(address, "github.com") {
		api = "https://api.github.com"
	}
	if api != "" && a.Job.Repository != "" {
		a.Forge, err = forge.New(forge.Options{
			APIURL: api, Token: in.config.GitHubToken, Repository: a.Job.Repository,
			HTTP: a.HTTP(), RetryDelays: in.config.RetryDelays, Scrubber: in.runner.Scrubber,
		})
	}
	return a, err
}

func onHost(address, host string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.EqualFold(u.Host, host)
}

// sshAddress matches git@host:path and ssh://git@host:22/path.
var sshAddress = regexp.MustCompile(`^(?:ssh://(?:[^@/]+@)?([^/:]+)(?::\d+)?/|[^@/]+@([^/:]+):/?)(.+)$`)

// useOrigin completes job from the clone in the folder, and returns the address
// of its origin. One that is reached by ssh is reached by https instead.
func (in *invocation) useOrigin(job *runner.Job) (string, error) {
	clone, err := checkout.OpenClone(in.dir)
	if err != nil {
		return "", err
	}
	job.Ref, job.Commit = cmp.Or(clone.Ref, job.Ref), clone.Commit
	address := sshAddress.ReplaceAllString(clone.Origin, "https://$1$2/$3")
	u, err := url.Parse(address)
	if err == nil && u.Host != "" {
		password, _ := u.User.Password()
		in.runner.Scrubber.Add(password)
		if name := strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"); strings.Count(name, "/") == 1 {
			job.Repository = cmp.Or(job.Repository, name)
		}
	} else if !strings.Contains(address, "://") && !filepath.IsAbs(address) {
		return filepath.Abs(filepath.Join(in.dir, address))
	}
	return address, nil
}

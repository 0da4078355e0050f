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
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/platform"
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
// in the settings of an unattended run goes to the watchdog too.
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
	if mistake != nil && err == nil && in.action && c.records && c.name != run.Triage {
		in.Fail(ctx, c.name, mistake)
		return errors.Join(errReported, mistake)
	}
	return cmp.Or(mistake, err)
}

// wire sets Store and Forge from the loaded settings, and makes no request.
// After an error neither is set.
func (in *invocation) wire() (err error) {
	address, token := in.Job.ServerURL+"/"+in.Job.Repository, in.Config.GitHubToken
	if !in.action {
		if address, err = in.useOrigin(); err != nil {
			return err
		}
	} else if in.Job.Repository == "" {
		return config.Usagef("GITHUB_REPOSITORY is not set, so this is not a workflow job; give a command")
	}
	if u, err := url.Parse(address); err != nil || !platform.Confidential(u) || !onHost(in.Job.ServerURL, u.Host) && !platform.Loopback(u.Hostname()) {
		token = ""
	}
	remote, err := gitremote.New(address, token, in.Transport, in.Config.RequestTimeout)
	if err != nil {
		return err
	}
	api := in.Job.APIURL
	if api == "" && onHost(address, "github.com") {
		api = "https://api.github.com"
	}
	if api != "" && in.Job.Repository != "" {
		in.Forge, err = forge.New(forge.Options{
			APIURL: api, Token: in.Config.GitHubToken, Repository: in.Job.Repository,
			HTTP: in.HTTP(), RetryDelays: in.Config.RetryDelays, Scrubber: in.Runner.Scrubber,
		})
	}
	if err == nil {
		in.Store, in.closers = remote, append(in.closers, remote)
	}
	return err
}

func onHost(address, host string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.EqualFold(u.Host, host)
}

// sshAddress matches git@host:path and ssh://git@host:22/path.
var sshAddress = regexp.MustCompile(`^(?:ssh://(?:[^@/]+@)?([^/:]+)(?::\d+)?/|[^@/]+@([^/:]+):/?)(.+)$`)

// useOrigin completes Job from the clone in the folder, and returns the address
// of its origin. One that is reached by ssh is reached by https instead.
func (in *invocation) useOrigin() (string, error) {
	clone, err := checkout.OpenClone(in.dir)
	if err != nil {
		return "", err
	}
	in.Job.Ref, in.Job.Commit = cmp.Or(clone.Ref, in.Job.Ref), clone.Commit
	address := sshAddress.ReplaceAllString(clone.Origin, "https://$1$2/$3")
	u, err := url.Parse(address)
	if err == nil && u.Host != "" {
		password, _ := u.User.Password()
		in.Runner.Scrubber.Add(password)
		if name := strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"); strings.Count(name, "/") == 1 {
			in.Job.Repository = cmp.Or(in.Job.Repository, name)
		}
	} else if !strings.Contains(address, "://") && !filepath.IsAbs(address) {
		return filepath.Abs(filepath.Join(in.dir, address))
	}
	return address, nil
}

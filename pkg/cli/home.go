package cli

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	gitHubHost = "github.com"
	gitHubAPI  = "https://api.github.com"
	// gitTokenVariable holds the token for an origin that is not on GitHub, as TOKEN or USER:TOKEN.
	gitTokenVariable = "OMNI_PUBLISH_GIT_TOKEN"
)

// tokenUsers are the user names that hosts want with a token, where not any will do.
var tokenUsers = map[string]string{"bitbucket.org": "x-token-auth", "gitlab.com": "oauth2"}

// A home is where the repository is kept, and the one token that may go there.
type home struct {
	// address is git's, and host is its host. api is empty if none is known.
	address, host, api string
	token              string
}

// homeOfJob returns the repository that a workflow's job runs for.
func homeOfJob(job runner.Job, token string) home {
	h := home{address: job.ServerURL + "/" + job.Repository, host: hostOf(job.ServerURL), api: job.APIURL, token: token}
	if h.host == gitHubHost {
		h.api = cmp.Or(h.api, gitHubAPI)
	}
	return h
}

// homeOfClone returns the repository at a clone's origin, and makes the job describe it. The job's token and
// API count only if they are that host's: the environment may be another repository's, or nobody's.
func homeOfClone(origin *url.URL, job *runner.Job, jobToken, gitToken string) home {
	h := home{host: strings.ToLower(origin.Host)}
	// A server on this machine, or a folder, stands in for whichever forge the job names.
	local := h.host == "" || platform.Loopback(origin.Hostname())
	named := h.host == hostOf(job.ServerURL)
	switch api := hostOf(job.APIURL); {
	case h.host == gitHubHost && (!named || api == ""):
		h.api = gitHubAPI
	case api == hostOf(gitHubAPI) && h.host != gitHubHost:
	case api == h.host || named || local:
		h.api = job.APIURL
	}

	user, remote := origin.User.Username(), *origin
	if _, own := origin.User.Password(); own {
		user = "" // It goes with that password.
	}
	switch {
	case gitToken != "" && h.host != gitHubHost && h.host != "":
		h.token = gitToken
		if name, token, both := strings.Cut(gitToken, ":"); both {
			user, h.token = name, token
		}
		if hostOf(h.api) != h.host {
			h.api = ""
		}
	case named || local || h.host == hostOf(job.APIURL):
		h.token = jobToken
	}
	if h.token != "" {
		remote.User = nil
		if user = cmp.Or(user, tokenUsers[h.host]); user != "" {
			remote.User = url.User(user)
		}
	}
	h.address = remote.String()

	name := strings.TrimSuffix(strings.Trim(origin.Path, "/"), ".git")
	switch {
	case h.host == "":
	case h.api == "":
		job.Repository = cmp.Or(job.Repository, name)
	case named || local && hostOf(h.api) != h.host:
		job.Repository = cmp.Or(job.Repository, ownerAndName(name))
	default:
		job.Repository = ownerAndName(name)
		job.ServerURL = strings.TrimSuffix(origin.Scheme+"://"+origin.Host+"/"+name, "/"+job.Repository)
	}
	return h
}

// ownerAndName leaves out the folder that a forge may be served from.
func ownerAndName(repository string) string {
	return path.Join(path.Base(path.Dir(repository)), path.Base(repository))
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Host)
}

// sshAddress matches git@host:path and ssh://git@host:22/path.
var sshAddress = regexp.MustCompile(`^(?:ssh://(?:[^@/]+@)?([^/:]+)(?::\d+)?/|[^@/]+@([^/:]+):/?)(.+)$`)

// overHTTPS returns the address by which an origin that is reached by ssh is reached instead.
func overHTTPS(origin string) string { return sshAddress.ReplaceAllString(origin, "https://$1$2/$3") }

// workflowDir returns the folder whose workflows the repository's forge runs. It needs wire to have been tried.
func (in *invocation) workflowDir() string {
	switch {
	case in.home.host == gitHubHost:
		return workflow.Dir
	case in.home.host == "codeberg.org":
		return workflow.DirInUse(in.Files, workflow.ForgejoDir)
	case in.home.host == "gitea.com" || forge.IsGitea(in.home.api):
		return workflow.DirInUse(in.Files, workflow.GiteaDir)
	}
	return workflow.DirInUse(in.Files, workflow.Dir)
}

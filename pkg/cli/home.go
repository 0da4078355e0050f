package cli

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	gitHubHost = "github.com"
	gitHubAPI  = "https://api.github.com"
)

// A home is where the repository is kept, and the one token that may go there.
type home struct {
	// address is git's, and host is its host. api is empty if none is known.
	address, host, api string
	credential
}

// homeOfJob returns the repository that a workflow's job runs for.
func homeOfJob(job runner.Job, token string) home {
	h := home{address: job.ServerURL + "/" + job.Repository, host: hostOf(job.ServerURL), api: job.APIURL, credential: credential{token: token}}
	if h.host == gitHubHost {
		h.api = cmp.Or(h.api, gitHubAPI)
	}
	return h
}

// homeOfClone returns the repository at a clone's origin, and makes the job describe it. The job's token and
// API count only if they are that host's: the environment may be another repository's, or nobody's.
func homeOfClone(origin *url.URL, job *runner.Job, getenv func(string) string) home {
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

	h.credential = credentialFor(h.host, named || local || h.host == hostOf(job.APIURL), getenv)
	if h.variable == gitVariable && h.host != gitHubHost && hostOf(h.api) != h.host {
		h.api = ""
	}
	h.address = h.sign(*origin)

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

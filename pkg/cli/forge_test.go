package cli

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"issue": cmdIssue, "git-host": cmdGitHost})
}

// cmdIssue does to an issue what a person or a bot might.
func cmdIssue(ts *testscript.TestScript, s *scene, args []string) {
	s.world.GitHub.Edit(number(ts, args[1]), func(i *fakegithub.Issue) {
		switch args[0] {
		case "lock":
			i.Locked = true
		case "delete":
			i.Gone = http.StatusGone
		case "transfer":
			i.Gone = http.StatusMovedPermanently
		default:
			ts.Fatalf("unknown verb %s", args[0])
		}
	})
}

// cmdGitHost serves the repository at a path, to one user and token, in place of every host that is not
// on this machine. Anything else that it is asked, or any other credential, goes in the file strays.
func cmdGitHost(ts *testscript.TestScript, s *scene, args []string) {
	prefix, user, token, strays := args[0], args[1], args[2], ts.MkAbs("strays")
	s.secrets[token] = true
	git, err := url.Parse(s.git.URL)
	ts.Check(err)
	proxy := httputil.NewSingleHostReverseProxy(git)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if short, ok := strings.CutSuffix(prefix, ".git"); ok && r.URL.Path == short+"/info/refs" { // Only this request is told the full name.
			http.Redirect(w, r, prefix+"/info/refs?"+r.URL.RawQuery, http.StatusMovedPermanently)
			return
		}
		rest, isGit := strings.CutPrefix(r.URL.Path, prefix+"/")
		name, password, _ := r.BasicAuth()
		if !isGit || r.Header.Get("Authorization") != "" && password != token {
			must(os.WriteFile(strays, []byte(r.URL.Path), 0o600))
		}
		if !isGit || name != user || password != token {
			http.Error(w, "Access denied", http.StatusUnauthorized)
			return
		}
		r.URL.Path = "/" + fakegithub.Repo + "/" + rest
		r.SetBasicAuth(user, gittest.WriteToken)
		proxy.ServeHTTP(w, r)
	}))
	ts.Defer(host.Close)
	ts.Setenv("TEST_SITE", host.URL)
}

func TestATokenGoesToItsOwnHostAlone(t *testing.T) {
	const gitHub, tea = "https://github.com", "https://tea.test/git"
	for name, c := range map[string]struct {
		origin, server, api, gitToken string
		// want is the address, token, API and repository.
		want string
	}{
		"GitHub":                       {"https://github.com/a/b.git", gitHub, "", "other", "https://github.com/a/b.git job https://api.github.com a/b"},
		"GitHub, in another's job":     {"https://github.com/a/b", tea, tea + "/api/v1", "", "https://github.com/a/b  https://api.github.com a/b"},
		"Enterprise":                   {"https://e.test/a/b", "https://e.test", "https://api.e.test", "", "https://e.test/a/b job https://api.e.test a/b"},
		"elsewhere, in GitHub's job":   {"https://lab.test/a/b", gitHub, gitHubAPI, "", "https://lab.test/a/b   a/b"},
		"a named server, a stray API":  {"https://lab.test/a/b", "https://lab.test", gitHubAPI, "", "https://lab.test/a/b job  a/b"},
		"nested groups":                {"https://gitlab.com/a/b/c.git", gitHub, gitHubAPI, "t", "https://oauth2@gitlab.com/a/b/c.git t  a/b/c"},
		"Bitbucket":                    {"https://bitbucket.org/a/b", gitHub, "", "t", "https://x-token-auth@bitbucket.org/a/b t  a/b"},
		"the origin's user":            {"https://ann@bitbucket.org/a/b", gitHub, "", "t", "https://ann@bitbucket.org/a/b t  a/b"},
		"the token's user":             {"https://ann@lab.test/a/b", gitHub, "", "bo:t", "https://bo@lab.test/a/b t  a/b"},
		"the origin's password":        {"https://ci:p@lab.test/a/b", gitHub, "", "", "https://ci:p@lab.test/a/b   a/b"},
		"a token before that password": {"https://ci:p@lab.test/a/b", gitHub, "", "t", "https://lab.test/a/b t  a/b"},
		"Gitea in a folder":            {tea + "/a/b.git", gitHub, tea + "/api/v1", "t", tea + "/a/b.git t " + tea + "/api/v1 a/b"},
		"another host's API":           {"https://lab.test/a/b", "https://lab.test", tea + "/api/v1", "t", "https://lab.test/a/b t  a/b"},
	} {
		origin, err := url.Parse(c.origin)
		must(err)
		job := runner.Job{ServerURL: c.server, APIURL: c.api}
		h := homeOfClone(origin, &job, func(name string) string {
			return map[string]string{gitHubVariable: "job", gitVariable: c.gitToken}[name]
		})
		if got := strings.Join([]string{h.address, h.token, h.api, job.Repository}, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhichVariableHasTheToken(t *testing.T) {
	const lab = "lab.test"
	for _, c := range []struct {
		host  string
		ofJob bool
		env   map[string]string
		want  credential
	}{
		{gitHubHost, true, nil, credential{variable: gitHubVariable}},
		{gitHubHost, true, map[string]string{gitVariable: " t\n"}, credential{variable: gitVariable, token: "t"}},
		{gitHubHost, false, map[string]string{ourGitHubVariable: "ghp_t"}, credential{variable: ourGitHubVariable, token: "ghp_t"}},
		{lab, false, map[string]string{gitHubVariable: "t"}, credential{variable: gitVariable, withheld: gitHubVariable}},
		{lab, false, map[string]string{ourGitHubVariable: "ann:t"}, credential{variable: ourGitHubVariable, user: "ann", token: "t"}},
		{lab, false, map[string]string{ourGitHubVariable: "github_pat_t"}, credential{variable: gitVariable, withheld: ourGitHubVariable}},
		{lab, true, map[string]string{ourGitHubVariable: "ghs_t"}, credential{variable: ourGitHubVariable, token: "ghs_t"}},
		{"", true, map[string]string{gitVariable: "t"}, credential{variable: gitHubVariable}},
	} {
		if got := credentialFor(c.host, c.ofJob, func(name string) string { return c.env[name] }); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// The variables that can hold a clone's token, as TOKEN or USER:TOKEN.
const (
	gitVariable       = "OMNI_PUBLISH_GIT_TOKEN"
	ourGitHubVariable = "OMNI_PUBLISH_GITHUB_TOKEN"
	// gitHubVariable is often set for other programs, so it says nothing of where its token may go.
	gitHubVariable = "GITHUB_TOKEN"
)

// tokenUsers are the user names that hosts want with a token, where not any will do.
var tokenUsers = map[string]string{"bitbucket.org": "x-token-auth", "gitlab.com": "oauth2"}

var issuedByGitHub = regexp.MustCompile(`^(?:gh[a-z]|github_pat)_`)

// A credential is what may be shown to a repository's host.
type credential struct {
	// variable holds the token or, if there is none, should.
	variable    string
	user, token string
	// withheld names a variable whose token is not this host's.
	withheld string
}

// credentialFor chooses among the variables. ofJob reports a host that GITHUB_TOKEN is for.
func credentialFor(host string, ofJob bool, getenv func(string) string) credential {
	none, order := credential{variable: gitVariable}, []string{gitVariable, ourGitHubVariable, gitHubVariable}
	if ofJob {
		none.variable = gitHubVariable
	}
	switch host {
	case gitHubHost:
		order = []string{ourGitHubVariable, gitHubVariable, gitVariable}
	case "": // A folder needs none, so the token is for the job's API.
		order = []string{ourGitHubVariable, gitHubVariable}
	}
	for _, variable := range order {
		c := credential{variable: variable, token: strings.TrimSpace(getenv(variable))}
		if user, token, both := strings.Cut(c.token, ":"); both {
			c.user, c.token = user, token
		}
		foreign := variable == gitHubVariable || variable == ourGitHubVariable && host != gitHubHost && issuedByGitHub.MatchString(c.token)
		switch {
		case c.token == "":
		case foreign && !ofJob:
			none.withheld = variable
		default:
			return c
		}
	}
	return none
}

// sign returns the origin with the user name that goes with the token. Without a token, its own password serves.
func (c credential) sign(origin url.URL) string {
	if c.token == "" {
		return origin.String()
	}
	own := origin.User.Username()
	if _, taken := origin.User.Password(); taken {
		own = "" // It goes with that password.
	}
	origin.User = nil
	if user := cmp.Or(c.user, own, tokenUsers[strings.ToLower(origin.Host)]); user != "" {
		origin.User = url.User(user)
	}
	return origin.String()
}

// fix says what to do if the host will not have the credential.
func (c credential) fix(host string) string {
	wanted := fmt.Sprintf("that may push to %s, as USER:TOKEN if that needs a name", host)
	if host == gitHubHost || c.variable == gitHubVariable {
		wanted = `with the permission "contents: write"`
	}
	if c.withheld != "" {
		wanted += "; " + c.withheld + " is taken for another host's, and was not sent"
	}
	return "set " + c.variable + " to a token " + wanted
}

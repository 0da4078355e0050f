package fakegithub

import (
	"net/http"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A Release is one of the repository's.
type Release struct {
	Tag        string    `json:"tag_name"`
	Body       string    `json:"body"`
	Draft      bool      `json:"draft"`
	Prerelease bool      `json:"prerelease"`
	Published  time.Time `json:"published_at"`
}

// releaseByTag does not find a draft, even for someone who may see it.
func (s *Server) releaseByTag(c call) standin.Answer {
	i := slices.IndexFunc(s.Switches.Releases, func(r Release) bool { return r.Tag == c.Args[0] && !r.Draft })
	if i < 0 {
		return fail(http.StatusNotFound, 0)
	}
	return standin.OK(struct {
		Release
		Name *string `json:"name"` // Null, as for any release that was given none.
		URL  string  `json:"html_url"`
	}{s.Switches.Releases[i], nil, "https://github.com/" + s.Switches.Repo + "/releases/tag/" + c.Args[0]})
}

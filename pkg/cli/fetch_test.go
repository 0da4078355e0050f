package cli

import (
	"net/http"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"fetch-limit": cmdFetchLimit, "git-refuses": cmdGitRefuses})
}

// cmdFetchLimit lets so many requests ask for any of some files of main, and fails the rest.
func cmdFetchLimit(ts *testscript.TestScript, s *scene, args []string) {
	limit := number(ts, args[0])
	var ids []string
	for _, path := range args[1:] {
		id, err := s.repo.Git("rev-parse", "main:"+path)
		ts.Check(err)
		ids = append(ids, strings.TrimSpace(id))
	}
	s.git.Hook(func(r gittest.Request) gittest.Fault {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.Shallow && !r.Filtered || slices.ContainsFunc(r.Wants, func(id string) bool { return slices.Contains(ids, id) }) {
			if limit--; limit < 0 {
				return gittest.Status(http.StatusBadGateway)
			}
		}
		return gittest.Pass()
	})
}

// cmdGitRefuses has the server offer to send files by id, and then refuse.
func cmdGitRefuses(_ *testscript.TestScript, s *scene, _ []string) {
	s.git.Hook(func(r gittest.Request) gittest.Fault {
		if len(r.Wants) > 0 && !r.Shallow {
			return gittest.Packets("ERR upload-pack: not our ref " + r.Wants[0])
		}
		return gittest.Pass()
	})
}

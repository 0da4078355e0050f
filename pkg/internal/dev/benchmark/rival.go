//go:build linux

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

const (
	rivalName    = "@sinedied/devto-cli"
	rivalVersion = "1.4.0"
	rivalUser    = "rival"
)

// installRival returns the tool's script, in a copy that takes dev.to's address
// from the environment.
func installRival() (script string) {
	prefix := filepath.Join(must(os.UserCacheDir()), "omni-publish", "devto-cli-"+rivalVersion)
	home := filepath.Join(prefix, "node_modules", rivalName)
	api := filepath.Join(home, "lib", "api.js")
	if _, err := os.Stat(api); err != nil {
		npm := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", rivalName+"@"+rivalVersion)
		if output, err := npm.CombinedOutput(); err != nil {
			failf("npm install: %w\n%s", err, output)
		}
	}
	const redirected = "process.env.STAND_IN_API"
	source := bytes.ReplaceAll(must(os.ReadFile(api)), []byte("'https://dev.to/api'"), []byte(redirected))
	if !bytes.Contains(source, []byte(redirected)) {
		failf("%s cannot be pointed at the stand-in; delete %s and run again", api, prefix)
	}
	check(os.WriteFile(api, source, 0o644))
	return filepath.Join(home, "bin", "devto.js")
}

// A rival is that tool, with the scene's articles in a folder and a dev.to
// account of its own, both as it would have left them.
type rival struct {
	*scene
	script, folder, key string
}

func (s *scene) addRival(articles int) rival {
	r := rival{scene: s, script: installRival(), folder: filepath.Join(s.dir, "rival"), key: s.world.DevTo.AddUser(rivalUser)}
	check(os.MkdirAll(filepath.Join(r.folder, "content", "posts"), 0o755))
	for i := range articles {
		a := oldArticle(i)
		p := s.world.DevTo.Seed(sandbox.Post{Owner: rivalUser, Title: a.title(), Body: a.text(""), Tags: []string{"go", "testing"}, Public: true})
		a.write(r.folder, "id: "+p.ID+"\n")
	}
	return r
}

// push measures a run that is to make that many posts, and to edit none.
func (r rival) push(posts int) sample {
	env := []string{"PATH=" + os.Getenv("PATH"), "STAND_IN_API=" + r.world.URL(sandbox.DevTo) + "/api"}
	before := r.world.Count(sandbox.DevTo, sandbox.Writes)
	m := r.measure(posts, r.folder, env, "node", r.script,
		"push", "content/posts/*.md", "--token", r.key, "--repo", fakegithub.Repo, "--branch", "main", "--skip-check-images")
	if writes := r.world.Count(sandbox.DevTo, sandbox.Writes) - before; writes != posts {
		failf("%s made %d writes for %d posts", rivalName, writes, posts)
	}
	return m
}

func (r rival) pushNew() sample {
	a := r.nextArticle()
	defer r.deletePosts(a)
	file := a.write(r.folder, "")
	defer os.Remove(file)
	return r.push(1)
}

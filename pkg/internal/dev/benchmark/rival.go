//go:build linux

package main

import (
	"bytes"
	"fmt"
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
func installRival() (script string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "omni-publish", "devto-cli-"+rivalVersion)
	home := filepath.Join(prefix, "node_modules", rivalName)
	api := filepath.Join(home, "lib", "api.js")
	if _, err := os.Stat(api); err != nil {
		npm := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", rivalName+"@"+rivalVersion)
		if output, err := npm.CombinedOutput(); err != nil {
			return "", fmt.Errorf("npm install: %w\n%s", err, output)
		}
	}
	source, err := os.ReadFile(api)
	if err != nil {
		return "", err
	}
	const redirected = "process.env.STAND_IN_API"
	if source = bytes.ReplaceAll(source, []byte("'https://dev.to/api'"), []byte(redirected)); !bytes.Contains(source, []byte(redirected)) {
		return "", fmt.Errorf("%s cannot be pointed at the stand-in; delete %s and run again", api, prefix)
	}
	return filepath.Join(home, "bin", "devto.js"), os.WriteFile(api, source, 0o644)
}

// A rival is that tool, with the scene's articles in a folder and a dev.to
// account of its own, both as it would have left them.
type rival struct {
	*scene
	script, folder, key string
}

func (s *scene) addRival(articles int) (r rival, err error) {
	r = rival{scene: s, folder: filepath.Join(s.dir, "rival"), key: s.world.DevTo.AddUser(rivalUser)}
	if r.script, err = installRival(); err != nil {
		return r, err
	}
	if err := os.MkdirAll(filepath.Join(r.folder, "content", "posts"), 0o755); err != nil {
		return r, err
	}
	for i := range articles {
		a := oldArticle(i)
		p := s.world.DevTo.Seed(sandbox.Post{Owner: rivalUser, Title: a.title(), Body: a.text(""), Tags: []string{"go", "testing"}, Public: true})
		if err := r.write(a, "id: "+p.ID+"\n"); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r rival) write(a article, keys string) error {
	return os.WriteFile(filepath.Join(r.folder, a.path()), []byte(a.text(keys)), 0o644)
}

// push measures a run that is to make that many posts, and to edit none.
func (r rival) push(posts int) (sample, error) {
	env := []string{"PATH=" + os.Getenv("PATH"), "STAND_IN_API=" + r.world.URL(sandbox.DevTo) + "/api"}
	before := r.world.Count(sandbox.DevTo, sandbox.Writes)
	m, err := r.measure(posts, r.folder, env, "node", r.script,
		"push", "content/posts/*.md", "--token", r.key, "--repo", fakegithub.Repo, "--branch", "main", "--skip-check-images")
	if writes := r.world.Count(sandbox.DevTo, sandbox.Writes) - before; err == nil && writes != posts {
		err = fmt.Errorf("%s made %d writes for %d posts", rivalName, writes, posts)
	}
	return m, err
}

func (r rival) pushNew() (sample, error) {
	a := r.nextArticle()
	defer r.deletePosts(a)
	defer os.Remove(filepath.Join(r.folder, a.path()))
	if err := r.write(a, ""); err != nil {
		return sample{}, err
	}
	return r.push(1)
}

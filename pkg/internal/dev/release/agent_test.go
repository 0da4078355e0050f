package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync"
	"testing"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/loopback"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/sandbox/faketelegram"
)

func TestUserAgentHasTheVersion(t *testing.T) {
	for name, c := range map[string]struct{ flag, agent string }{
		"release":     {"-ldflags=-X github.com/org/omni-publish/pkg/cli.version=v1.2.3", "omni-publish/1.2.3"},
		"development": {"-buildvcs=false", "omni-publish/devel"},
	} {
		t.Run(name, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "omni-publish.exe") // Windows needs the ending, and others do not mind.
			succeed(t, top, nil, "go", "build", c.flag, "-o", program, ".")
			seen := agentsOfDoctor(t, program)
			for _, service := range []string{"platform", "GitHub", "Telegram", "git"} {
				if len(seen[service]) == 0 {
					t.Errorf("%s got no request", service)
				}
				for _, agent := range seen[service] {
					if agent != c.agent {
						t.Errorf("%s got the agent %q, want %s", service, agent, c.agent)
					}
				}
			}
		})
	}
}

// agentsOfDoctor runs doctor, which asks every kind of service, and returns the
// User-Agent of each request that each got.
func agentsOfDoctor(t *testing.T, program string) map[string][]string {
	world := sandbox.New(clock.Real{})
	t.Cleanup(loopback.Serve(world))
	server, err := gittest.Start()
	check(t, err)
	t.Cleanup(server.Close)
	server.Accept(fakegithub.Token, true)
	_, err = server.Create(fakegithub.Repo)
	check(t, err)

	var mu sync.Mutex
	seen := map[string][]string{}
	watch := func(service, address string) string {
		target, err := url.Parse(address)
		check(t, err)
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			seen[service] = append(seen[service], r.UserAgent())
			mu.Unlock()
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		}))
		t.Cleanup(proxy.Close)
		return proxy.URL
	}
	blog := t.TempDir()
	git(t, blog, "init", "--quiet")
	git(t, blog, "remote", "add", "origin", watch("git", server.URL)+"/"+fakegithub.Repo)
	doctor := command(t, blog, nil, program, "doctor")
	doctor.Env = []string{
		"DEVTO_API_KEY=" + fakedevto.Key, "DEVTO_URL=" + watch("platform", world.URL(sandbox.DevTo)),
		"GITHUB_TOKEN=" + fakegithub.Token, "GITHUB_API_URL=" + watch("GitHub", world.URL(sandbox.GitHub)),
		"TELEGRAM_BOT_TOKEN=" + faketelegram.Token, "TELEGRAM_CHAT_ID=" + faketelegram.ChatID, "TELEGRAM_URL=" + watch("Telegram", world.URL(sandbox.Telegram)),
	}
	out, _ := doctor.CombinedOutput() // It finds fault with an empty repository.
	contains(t, string(out), "ok    devto: connected")
	mu.Lock()
	defer mu.Unlock()
	return seen
}

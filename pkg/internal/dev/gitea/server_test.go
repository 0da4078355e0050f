//go:build linux

package gitea

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const settings = `RUN_USER = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[actions]
ENABLED = true
DEFAULT_ACTIONS_URL = self
[log]
LEVEL = Warn
`

// The users. None is the server's admin.
const (
	owner    = "owner"
	bot      = "bot"      // a collaborator whose token a workflow can be given
	editor   = "editor"   // a collaborator who may write
	stranger = "stranger" // one who may only read
)

// patience is how long the server gets for what it does in the background.
const patience = 90 * time.Second

// A server is a Gitea on loopback, which ends with the test.
type server struct {
	*testing.T
	url    string
	tokens map[string]string
}

func tool(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" {
		t.Skipf("%s names no program; .ci/run forge installs it", variable)
	}
	return os.Getenv(variable)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func startServer(t *testing.T, program string) *server {
	dir := must(os.MkdirTemp("", "gitea"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	account, attributes := must(user.Current()), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s := &server{T: t, url: "http://" + listener.Addr().String(), tokens: map[string]string{}}
	ini := filepath.Join(dir, "app.ini")
	if os.Getuid() == 0 { // Gitea refuses to be root, and nobody else can read root's cache.
		account = must(user.Lookup("nobody"))
		attributes.Credential = &syscall.Credential{Uid: uint32(must(strconv.Atoi(account.Uid))), Gid: uint32(must(strconv.Atoi(account.Gid)))}
		check(exec.Command("cp", program, dir).Run())
		program = filepath.Join(dir, filepath.Base(program))
	}
	check(os.WriteFile(ini, fmt.Appendf(nil, settings, account.Username, listener.Addr().(*net.TCPAddr).Port), 0o600))
	check(exec.Command("chown", "-R", account.Uid, dir).Run())
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--work-path", dir, "--config", ini}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.Env = dir, attributes, []string{"USER=" + account.Username, "HOME=" + dir, "PATH=/usr/local/bin:/usr/bin:/bin"}
		return cmd
	}
	s.output(command("migrate"))
	for _, name := range []string{owner, bot, editor, stranger} {
		s.tokens[name] = regexp.MustCompile(`[0-9a-f]{40}`).FindString(s.output(command("admin", "user", "create", "--username", name,
			"--random-password", "--email", name+"@example.test", "--must-change-password=false", "--access-token", "--access-token-scopes", "all")))
	}

	var log bytes.Buffer
	web := command("web")
	web.Stdout, web.Stderr, web.WaitDelay = &log, &log, time.Second
	check(listener.Close())
	check(web.Start())
	t.Cleanup(func() {
		_ = web.Process.Kill()
		if _ = web.Wait(); t.Failed() {
			t.Logf("Gitea's log:\n%s", &log)
		}
	})
	s.await("Gitea to start", func() bool { return s.status("/api/v1/version") == http.StatusOK })
	return s
}

func (s *server) output(cmd *exec.Cmd) string {
	s.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func (s *server) await(what string, done func() bool) {
	s.Helper()
	for end := time.Now().Add(patience); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			s.Fatalf("waited in vain for %s", what)
		}
	}
}

// status is what anyone gets for a path, with no redirect followed; 0 if there is no answer.
func (s *server) status(path string) int {
	resp, err := http.DefaultTransport.RoundTrip(must(http.NewRequest(http.MethodGet, s.url+path, nil)))
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

// call sends JSON, and decodes the answer into answer unless that is nil.
func (s *server) call(header http.Header, method, path, body string, answer any) {
	s.Helper()
	req := must(http.NewRequest(method, s.url+path, bytes.NewBufferString(body)))
	req.Header = header.Clone()
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	check(err)
	defer resp.Body.Close()
	data := must(io.ReadAll(resp.Body))
	if resp.StatusCode >= http.StatusMultipleChoices {
		s.Fatalf("%s %s: %s: %s", method, path, resp.Status, data)
	} else if answer != nil {
		check(json.Unmarshal(data, answer))
	}
}

// api calls the REST API as a user.
func (s *server) api(user, method, path, body string, answer any) {
	s.Helper()
	s.call(http.Header{"Authorization": {"Bearer " + s.tokens[user]}}, method, "/api/v1"+path, body, answer)
}

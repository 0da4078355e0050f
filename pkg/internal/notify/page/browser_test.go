package page_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// A browser is one tab of a headless Chromium, driven over its DevTools pipe.
type browser struct {
	t       *testing.T
	in, out *os.File
	replies *bufio.Reader
	session string
	calls   int
}

type object = map[string]any

func openBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium on PATH")
	}
	profile, err := os.MkdirTemp("", "chromium")
	check(t, err)
	args := []string{"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--host-resolver-rules=MAP * ~NOTFOUND",
		"--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--hide-scrollbars"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	commands, in, err := os.Pipe()
	check(t, err)
	out, replies, err := os.Pipe()
	check(t, err)
	cmd := exec.Command(program, args...)
	cmd.ExtraFiles = []*os.File{commands, replies}
	check(t, cmd.Start())
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		in.Close() // Chromium exits when its pipe closes.
		stuck := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		stuck.Stop()
		out.Close()
		_ = os.RemoveAll(profile) // Its children may still be writing, which would fail t.TempDir.
	})

	b := &browser{t: t, in: in, out: out, replies: bufio.NewReader(out)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Page.enable", object{}, nil)
	return b
}

type message struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
}

func (b *browser) send(method string, params object) {
	b.calls++
	request := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, _ := json.Marshal(request)
	_, err := b.in.Write(append(data, 0))
	check(b.t, err)
}

func (b *browser) await(wanted func(message) bool) message {
	b.t.Helper()
	check(b.t, b.out.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		data, err := b.replies.ReadBytes(0)
		check(b.t, err)
		var m message
		check(b.t, json.Unmarshal(data[:len(data)-1], &m))
		if m.Error != nil {
			b.t.Fatalf("Chromium: %s", m.Error)
		}
		if wanted(m) {
			return m
		}
	}
}

func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.send(method, params)
	if m := b.await(func(m message) bool { return m.ID == b.calls }); result != nil {
		check(b.t, json.Unmarshal(m.Result, result))
	}
}

// load does something that opens another page, and waits for it.
func (b *browser) load(method string, params object) {
	b.t.Helper()
	b.send(method, params)
	b.await(func(m message) bool { return m.Method == "Page.loadEventFired" })
}

func (b *browser) open(dir string, width, height int, scheme string) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
	b.load("Page.navigate", object{"url": "file://" + filepath.ToSlash(dir) + "/index.html"})
}

// follow clicks the link that holds words, and waits for its page.
func (b *browser) follow(words string) {
	b.t.Helper()
	link := fmt.Sprintf(`[...document.links].find(a => a.textContent.includes(%q))`, words)
	b.eval(link + ".href") // Without such a link, there would be no page to wait for.
	b.load("Runtime.evaluate", object{"expression": link + ".click()"})
}

// read opens the article with that title, on a wide screen.
func (b *browser) read(dir, title string) {
	b.t.Helper()
	b.open(dir, 1280, 860, "light")
	b.follow(title)
}

func (b *browser) reload() { b.load("Page.reload", object{}) }

func (b *browser) press(key string, code int) {
	for _, event := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", object{"type": event, "key": key, "windowsVirtualKeyCode": code}, nil)
	}
}

// shown lists the elements that match a selector and can be seen.
const shown = `var shown = s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility());`

// eval returns a script's value as a string.
func (b *browser) eval(script string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", object{"expression": shown + "Promise.resolve(" + script + ").then(String)", "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", script, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

func (b *browser) expect(script, want string) {
	b.t.Helper()
	if got := b.eval(script); got != want {
		b.t.Errorf("%s\n got %q\nwant %q", script, got, want)
	}
}

func (b *browser) picture() []byte {
	var picture struct{ Data []byte }
	b.call("Page.captureScreenshot", object{}, &picture)
	return picture.Data
}

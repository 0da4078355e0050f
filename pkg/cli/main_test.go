package cli

import (
	"flag"
	"net/http"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with")

// TestScripts runs testdata/transcripts, whose README lists the commands.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: testfiles.Path("testdata/transcripts"), Setup: setUp, Cmds: scriptCommands, UpdateScripts: *update})
}

func TestMain(m *testing.M) {
	program := func() { os.Exit(runUnderTest()) }
	testscript.Main(m, map[string]func(){"omni-publish": program, postProgram: program})
}

// runUnderTest is Run on the script's clock, with the stand-in for every site.
func runUnderTest() int {
	s, file := machine(), clockFile(os.Getenv("TEST_CLOCK"))
	site, _ := url.Parse(os.Getenv("TEST_SITE"))
	tell := func() {}
	if offset, err := time.ParseDuration(os.Getenv("TEST_CLOCK_OFFSET")); err == nil {
		s.clock = shifted{offset: offset}
	} else {
		s.clock = clock.NewVirtual(file.read())
		tell = func() { file.write(s.clock.Now()) }
	}
	defer tell()
	s.transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		tell()
		sent := r.Clone(r.Context())
		if !platform.Loopback(r.URL.Hostname()) {
			sent.URL.Scheme, sent.URL.Host = site.Scheme, site.Host
		}
		resp, err := http.DefaultTransport.RoundTrip(sent)
		if err == nil {
			resp.Request = r // go-git takes any other for a redirect.
		}
		return resp, err
	})
	return s.run(os.Args[1:])
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// shifted is the real clock, set to the script's date.
type shifted struct {
	clock.Real
	offset time.Duration
}

func (c shifted) Now() time.Time { return time.Now().Add(c.offset) }

// A clockFile is how the program and the stand-ins share a virtual time.
type clockFile string

func (f clockFile) read() time.Time {
	text, err := os.ReadFile(string(f))
	must(err)
	now, err := time.Parse(time.RFC3339Nano, string(text))
	must(err)
	return now
}

func (f clockFile) write(now time.Time) {
	must(os.WriteFile(string(f)+".new", []byte(now.Format(time.RFC3339Nano)), 0o600))
	must(os.Rename(string(f)+".new", string(f)))
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

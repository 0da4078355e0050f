package cli

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakebluesky"
)

var pdsURL = os.Getenv("TEST_PDS_URL")

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"pds-account": cmdPDSAccount, "pds-write": cmdPDSWrite})
}

// TestPDS runs the scripts whose Bluesky is the reference server.
func TestPDS(t *testing.T) {
	if pdsURL == "" {
		t.Skip("Bluesky's reference server is not running; .ci/pds/run starts it")
	}
	testscript.Run(t, testscript.Params{Dir: testfiles.Path("testdata/transcripts/pds"), Setup: setUp, Cmds: scriptCommands})
}

func callPDS(ts *testscript.TestScript, verb, method string, body []byte, out any) {
	req, err := http.NewRequest(verb, pdsURL+"/xrpc/com.atproto."+method, bytes.NewReader(body))
	ts.Check(err)
	req.Header.Set("Content-Type", "application/json")
	if token := ts.Getenv("PDS_TOKEN"); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	ts.Check(err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		ts.Fatalf("%s: %s", method, resp.Status)
	}
	ts.Check(json.NewDecoder(resp.Body).Decode(out))
}

func pdsCollection(ts *testscript.TestScript, name string) (all []fakebluesky.Stored) {
	for cursor := ""; ; {
		var page struct {
			Cursor  string
			Records []fakebluesky.Stored
		}
		callPDS(ts, http.MethodGet, "repo.listRecords?reverse=true&collection="+name+"&repo="+ts.Getenv("PDS_HANDLE")+"&cursor="+cursor, nil, &page)
		if all, cursor = append(all, page.Records...), page.Cursor; len(page.Records) == 0 {
			return all
		}
	}
}

// cmdPDSWrite makes the record in a file as another tool would, once or that many times, and sets $ID.
func cmdPDSWrite(ts *testscript.TestScript, _ *scene, args []string) {
	times := number(ts, pairs(args[1:])["times"])
	for n := range max(times, 1) {
		record := json.RawMessage(strings.NewReplacer("$PUBLICATION", ts.Getenv("PUBLICATION"), "#", strconv.Itoa(n)).Replace(ts.ReadFile(args[0])))
		var kind struct {
			Type string `json:"$type"`
		}
		ts.Check(json.Unmarshal(record, &kind))
		var made struct{ URI string }
		callPDS(ts, http.MethodPost, "repo.createRecord", platform.JSON(struct {
			Repo       string          `json:"repo"`
			Collection string          `json:"collection"`
			Record     json.RawMessage `json:"record"`
		}{ts.Getenv("PDS_HANDLE"), kind.Type, record}), &made)
		ts.Setenv("ID", made.URI)
	}
}

// cmdPDSAccount opens an account, behind a proxy that drops every other answer to the writes to a record.
func cmdPDSAccount(ts *testscript.TestScript, s *scene, _ []string) {
	// Any other domain would be looked up on the internet.
	handle, password := "u"+strings.ToLower(rand.Text()[:12])+".test", rand.Text()
	var session struct{ AccessJWT string }
	callPDS(ts, http.MethodPost, "server.createAccount", platform.JSON(map[string]string{"handle": handle, "email": handle + "@example.com", "password": password}), &session)

	target, err := url.Parse(pdsURL)
	ts.Check(err)
	forward := httputil.NewSingleHostReverseProxy(target)
	var dropped sync.Map
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var write struct{ Collection, RKey string }
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &write)
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Del("Accept-Encoding")
		answer := httptest.NewRecorder()
		if forward.ServeHTTP(answer, r); write.RKey != "" {
			if _, again := dropped.LoadAndDelete(write); !again {
				dropped.Store(write, true)
				panic(http.ErrAbortHandler)
			}
		}
		w.WriteHeader(answer.Code)
		// A session names the account's server, to which the writes would go straight.
		_, _ = io.WriteString(w, strings.ReplaceAll(answer.Body.String(), pdsURL, "http://"+r.Host))
	}))
	ts.Defer(proxy.Close)
	s.setSecret(ts, "BLUESKY_APP_PASSWORD", password)
	for name, value := range map[string]string{"BLUESKY_URL": proxy.URL, "BLUESKY_HANDLE": handle, "PDS_HANDLE": handle, "PDS_TOKEN": session.AccessJWT} {
		ts.Setenv(name, value)
	}
}

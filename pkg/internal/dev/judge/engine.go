// Package judge shows a body as dev.to would, on dev.to's own libraries, and
// compares that page with what the author's source means. The meaning comes from
// stock goldmark and a table of patterns, and owes nothing to the converter.
package judge

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"
)

//go:embed forem.rb
var script string

// An Engine is a Ruby process that makes pages. It is safe for concurrent use.
type Engine struct {
	mu      sync.Mutex
	process *exec.Cmd
	bodies  io.WriteCloser
	answers *json.Decoder
	stderr  bytes.Buffer
}

// A Page is what dev.to makes of a body.
type Page struct {
	HTML string `json:"html"`
	// Refusal is the message with which dev.to refuses the article, or replaces it.
	Refusal string `json:"refusal"`
}

// Start returns an engine that has answered once.
func Start() (*Engine, error) {
	e := &Engine{process: exec.Command("ruby", "-Ku", "-E", "UTF-8", "-e", script)}
	e.process.Stderr = &e.stderr
	bodies, inErr := e.process.StdinPipe()
	answers, outErr := e.process.StdoutPipe()
	err := errors.Join(inErr, outErr, e.process.Start())
	if err == nil {
		e.bodies, e.answers = bodies, json.NewDecoder(answers)
		_, err = e.Render("")
	}
	if err != nil {
		return nil, fmt.Errorf("the judge needs ruby, ruby-redcarpet, ruby-rouge, ruby-liquid and ruby-nokogiri: %w", err)
	}
	return e, nil
}

// Render returns the page for a body.
func (e *Engine) Render(body string) (page Page, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err = json.NewEncoder(e.bodies).Encode(body); err == nil {
		err = e.answers.Decode(&page)
	}
	if err != nil {
		return page, fmt.Errorf("%w: %s", errors.Join(err, e.Close()), &e.stderr)
	}
	return page, nil
}

// Close ends the process.
func (e *Engine) Close() error {
	_ = e.bodies.Close() // Wait says how it ended.
	return e.process.Wait()
}

// shared ends with the test binary, whose exit closes its input.
var shared = sync.OnceValues(Start)

// ForTest returns the engine that a package's tests share. Without Ruby and its
// libraries the test is skipped, or fails if $TEST_JUDGE is set.
func ForTest(t testing.TB) *Engine {
	t.Helper()
	e, err := shared()
	if err != nil && os.Getenv("TEST_JUDGE") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return e
}

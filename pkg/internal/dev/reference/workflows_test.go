package reference

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rhysd/actionlint"

	"github.com/org/omni-publish/pkg/internal/command/setup/scaffold"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

var (
	yamlBlock = regexp.MustCompile("(?ms)^( *)```ya?ml[^\n]*\n(.*?)^ *```")
	hasJobs   = regexp.MustCompile(`(?m)^jobs:`)
	isConfig  = regexp.MustCompile(`^# (yaml-language-server|\.github/omni-publish\.yml)`)
)

// examples returns the manual's YAML blocks that match, by where they begin.
func examples(t *testing.T, kind *regexp.Regexp) map[string]string {
	t.Helper()
	blocks := map[string]string{}
	for _, name := range pages(t) {
		text := readFile(t, name)
		for _, m := range yamlBlock.FindAllStringSubmatchIndex(text, -1) {
			block := strings.ReplaceAll("\n"+text[m[4]:m[5]], "\n"+text[m[2]:m[3]], "\n")[1:]
			if kind.MatchString(block) {
				blocks[fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:m[0]], "\n"))] = block
			}
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("the manual has no block that matches %v", kind)
	}
	return blocks
}

// scaffolds runs init on each shape of repository that changes what it writes.
func scaffolds(t *testing.T) map[string]fs.FS {
	t.Helper()
	type values = map[string]string
	const post = "---\ntitle: A\ndate: 2020-01-02\n---\nText.\n"
	results := map[string]fs.FS{}
	for name, c := range map[string]struct{ files, flags values }{
		"blog":    {values{"posts/a.md": post, ".gitattributes": "*.png filter=lfs"}, nil},
		"no blog": {nil, values{"queue-file": "queue.jsonl", "release-articles": "devto", "manual": "x,reddit", "footer": "true"}},
		"flags":   {values{"posts/a.md": post}, values{"only": "devto", "branch": "1.0", "write-back": "off", "daily-limit": "2", "articles": "posts/*.md\n!posts/b.md"}},
		"two sites": {values{
			"a/astro.config.mjs": "", "a/src/content/blog/a.md": post, "b/hugo.toml": "baseURL = 'https://b.example'", "b/content/posts/b.md": post,
		}, nil},
		"named accounts": {
			values{"posts/a.md": post, "own file.yml": "accounts: {team: {platform: bluesky, handle: t.example, secret-env: TEAM}, devto: {secret-env: KEY}}"},
			values{"config": "own file.yml"},
		},
	} {
		dir, files := t.TempDir(), fstest.MapFS{}
		for path, text := range c.files {
			files[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = root.Close() })
		if err := (scaffold.Init{Platforms: all.Profiles, Root: root, Given: c.flags, Now: time.Now(), Out: io.Discard}).Run(t.Context()); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		results[name] = root.FS()
	}
	return results
}

// lint adds what actionlint does not know: our own inputs, and that a schedule has to stand alone.
func lint(t *testing.T, text string) []string {
	t.Helper()
	linter, err := actionlint.NewLinter(io.Discard, &actionlint.LinterOptions{})
	if err != nil {
		t.Fatal(err)
	}
	errs, err := linter.Lint("<stdin>", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	var problems []string
	for _, e := range errs {
		problems = append(problems, e.Error())
	}
	f, err := workflow.Read(fstest.MapFS{"w": {Data: []byte(text)}}, "w")
	if err != nil {
		problems = append(problems, err.Error())
	}
	if problem, _ := f.Fragile(); problem != "" {
		problems = append(problems, problem)
	}
	for _, use := range workflow.Uses([]workflow.File{f}) {
		for input := range use.With {
			if !slices.Contains(inputs(), input) {
				problems = append(problems, "omni-publish has no input "+input)
			}
		}
	}
	return problems
}

func inputs() []string { return append(settings.Names(), "command") }

func TestEveryWorkflowPassesActionlint(t *testing.T) {
	workflows, repositories := examples(t, hasJobs), scaffolds(t)
	repositories["this repository"] = os.DirFS(top)
	for name, files := range repositories {
		for _, path := range workflow.Paths(files) {
			text, err := fs.ReadFile(files, path)
			if err != nil {
				t.Fatal(err)
			}
			workflows[name+": "+path] = string(text)
		}
	}
	for _, role := range []string{"", "-schedule", "-queue", "-preview", "-triage"} {
		if workflows["blog: "+workflow.Dir+"/omni-publish"+role+".yml"] == "" {
			t.Errorf("init wrote no omni-publish%s.yml", role)
		}
	}
	for name, text := range workflows {
		if problems := lint(t, text); len(problems) > 0 {
			t.Errorf("%s:\n%s\n%s", name, strings.Join(problems, "\n"), text)
		}
	}
	t.Logf("%d workflows", len(workflows))
}

func TestLintCanFail(t *testing.T) {
	const text = "on: {push: , schedule: [{cron: 1 2 * * *}]}\njobs: {a: {runs-on: ubuntu-latest, steps: [{uses: org/omni-publish@v1, with: {devto-key: '${{ secret.KEY }}'}}]}}"
	if problems := lint(t, text); len(problems) != 3 {
		t.Errorf("want the unknown context, the unknown input and the schedule beside push, got %q", problems)
	}
}

func TestEveryConfigFileIsValid(t *testing.T) {
	judge, files := judges(t), examples(t, isConfig)
	for name, repository := range scaffolds(t) {
		if text, err := fs.ReadFile(repository, config.DefaultFile); err == nil {
			files["init, for "+name] = string(text)
		}
	}
	for name, text := range files {
		if bySchema, byProgram := judge(text); bySchema != nil || byProgram != nil {
			t.Errorf("%s\nschema: %v\nprogram: %v\n%s", name, bySchema, byProgram, text)
		}
	}
}

package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/dev/prose"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){
		"write": cmdWrite, "write-many": cmdWriteMany, "write-photo": cmdWritePhoto, "edit": cmdEdit, "force-push": cmdForcePush,
	})
}

// proseOf returns the text that the words text=, words=, edit= and wrap= describe. It opens with its name.
func proseOf(ts *testscript.TestScript, v map[string]string) string {
	if v["text"] == "" {
		return ""
	}
	text := prose.Text(v["text"], number(ts, cmp.Or(v["words"], "240")))
	if v["edit"] != "" {
		text = prose.Edit(text, "edit", number(ts, v["edit"]))
	}
	if v["wrap"] != "" {
		text = prose.Wrap(text, number(ts, v["wrap"]))
	}
	return "On " + v["text"] + ".\n\n" + text
}

var urlsKey = regexp.MustCompile(`(?m)^published_urls:\n(  .*\n)+`)

// cmdWrite makes an article of a realistic length.
func cmdWrite(ts *testscript.TestScript, _ *scene, args []string) {
	v := pairs(args[1:])
	front := strings.ReplaceAll(v["front"], `\n`, "\n")
	if front != "" {
		front += "\n"
	}
	if from := v["urls"]; from != "" {
		urls := urlsKey.FindString(ts.ReadFile(from))
		if front += urls; urls == "" {
			ts.Fatalf("%s has no URLs", from)
		}
	}
	head := fmt.Sprintf("---\ntitle: %s\n%s---\n", v["title"], front)
	if v["toml"] != "" {
		head = fmt.Sprintf("+++\ntitle = %q\n%s+++\n", v["title"], front)
	} else if v["title"] == "" {
		head = ""
	}
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(head+proseOf(ts, v)+strings.ReplaceAll(v["end"], `\n`, "\n")), 0o600))
}

// cmdWriteMany makes N articles. A # in the other words stands for each one's number.
func cmdWriteMany(ts *testscript.TestScript, s *scene, args []string) {
	for i := range number(ts, args[0]) {
		var words []string
		for _, word := range args[1:] {
			words = append(words, strings.ReplaceAll(word, "#", fmt.Sprintf("%03d", i+1)))
		}
		cmdWrite(ts, s, words)
	}
}

// cmdWritePhoto makes a JPEG that says where it was taken.
func cmdWritePhoto(ts *testscript.TestScript, _ *scene, args []string) {
	name, width, height := ts.MkAbs(args[0]), 40, 30
	if len(args) == 3 {
		width, height = number(ts, args[1]), number(ts, args[2])
	}
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o700))
	ts.Check(os.WriteFile(name, platformtest.Photo(width, height), 0o600))
}

// cmdEdit changes the last post in the platform's own editor.
func cmdEdit(ts *testscript.TestScript, s *scene, args []string) {
	v, platform := pairs(args[1:]), s.world.Platform(sandbox.Service(args[0]))
	posts := platform.Posts()
	platform.Edit(posts[len(posts)-1].ID, func(p *sandbox.Post) {
		if !strings.Contains(p.Body, v["old"]) {
			ts.Fatalf("the post does not hold %q", v["old"])
		}
		p.Body, p.Title = strings.Replace(p.Body, v["old"], v["new"], 1), cmp.Or(v["title"], p.Title)
		p.Series, p.AIDisclosure = cmp.Or(v["series"], p.Series), cmp.Or(v["disclosure"], p.AIDisclosure)
		if v["tags"] != "" {
			p.Tags = strings.Fields(v["tags"])
		}
	})
}

// cmdForcePush amends the writer's last commit with blog/, and forces that on the server.
func cmdForcePush(ts *testscript.TestScript, s *scene, args []string) {
	s.blogGit(ts, "add", "--all")
	s.blogGit(ts, "commit", "--quiet", "--amend", "--allow-empty", "--no-edit")
	if len(args) == 0 {
		args = []string{"main"}
	}
	s.blogGit(ts, append([]string{"push", "--quiet", "--force", s.repo.Dir}, args...)...)
}

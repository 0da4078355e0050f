package cli

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){
		"posts": cmdPosts, "mails": cmdMails, "issues": cmdIssues, "pulls": cmdPulls, "messages": cmdMessages, "requests": cmdRequests, "pushes": cmdPushes,
		"items": cmdItems, "remote": cmdRemote, "expand": cmdExpand, "replace": cmdReplace,
	})
}

func expect(ts *testscript.TestScript, what string, got int, want string) {
	if n := number(ts, want); got != n {
		ts.Fatalf("%d %s, want %d", got, what, n)
	}
}

// cmdPosts prints a platform's posts and drafts, checks how many are public,
// and sets $ID and $URL to the last of those.
func cmdPosts(ts *testscript.TestScript, s *scene, args []string) {
	public := 0
	platform := s.world.Platform(sandbox.Service(args[0]))
	posts := platform.Posts()
	for _, p := range posts {
		state := "draft"
		if p.Public {
			state, public = "public", public+1
			ts.Setenv("ID", p.ID)
			ts.Setenv("URL", p.URL)
		}
		if p.Series != "" {
			fmt.Fprintf(ts.Stdout(), "series: %s, disclosure: %s\n", p.Series, p.AIDisclosure)
		}
		fmt.Fprint(ts.Stdout(), describeExtras(p, posts))
		fmt.Fprintf(ts.Stdout(), "%s by %s, %d edits: %s\ncanonical: %s\ncover: %s\ntags: %s\n%s\n\n", state, p.Owner, p.Edits, p.Title, p.Canonical, p.Cover, strings.Join(p.Tags, " "), p.Body)
	}
	for _, r := range platform.Removals() {
		fmt.Fprintf(ts.Stdout(), "removed: %s\n", r.URL)
	}
	expect(ts, "public posts", public, args[1])
}

// cmdMails prints the title of each mail that a platform has sent for the posts it still has, and checks their number.
func cmdMails(ts *testscript.TestScript, s *scene, args []string) {
	mails := 0
	for _, p := range s.world.Posts(sandbox.Service(args[0])) {
		mails += p.Mails
		fmt.Fprint(ts.Stdout(), strings.Repeat(p.Title+"\n", p.Mails))
	}
	expect(ts, "mails", mails, args[1])
}

// describeExtras names a parent by its first line, since a script cannot know its id.
func describeExtras(p sandbox.Post, posts []sandbox.Post) string {
	var b strings.Builder
	if p.Parent != "" {
		parent := "a post that is gone"
		if i := slices.IndexFunc(posts, func(other sandbox.Post) bool { return other.ID == p.Parent }); i >= 0 {
			parent, _, _ = strings.Cut(posts[i].Body, "\n")
		}
		fmt.Fprintf(&b, "reply to: %s\n", parent)
	}
	if len(p.Pings) > 0 {
		fmt.Fprintf(&b, "pings: %s\n", p.Pings)
	}
	if p.Warning != "" {
		fmt.Fprintf(&b, "warning: %s\n", p.Warning)
	}
	for _, picture := range p.Pictures {
		what := picture.URL
		if config, format, err := image.DecodeConfig(bytes.NewReader(picture.Data)); err == nil {
			what = fmt.Sprintf("%s %dx%d", format, config.Width, config.Height)
		}
		if bytes.Contains(bytes.ToLower(picture.Data), []byte("exif")) {
			what += " with Exif"
		}
		fmt.Fprintf(&b, "picture: %s, alt: %s\n", what, picture.Alt)
	}
	return b.String()
}

func (s *scene) describeIssues(issues []fakegithub.Issue) string {
	var b strings.Builder
	for _, issue := range issues {
		comments := s.world.GitHub.Comments(issue.Number)
		fmt.Fprintf(&b, "#%d %s, %d comments: %s\n%s\n", issue.Number, map[bool]string{false: "open", true: "closed"}[issue.Closed], len(comments), issue.Title, issue.Body)
		for _, c := range comments {
			fmt.Fprintf(&b, "comment: %s\n", c.Body)
		}
	}
	return b.String()
}

func cmdIssues(ts *testscript.TestScript, s *scene, args []string) {
	issues := s.world.GitHub.Issues()
	fmt.Fprint(ts.Stdout(), s.describeIssues(issues))
	expect(ts, "issues", len(issues), args[0])
}

func cmdPulls(ts *testscript.TestScript, s *scene, args []string) {
	pulls := s.world.GitHub.Pulls()
	fmt.Fprint(ts.Stdout(), s.describeIssues(pulls))
	expect(ts, "pull requests", len(pulls), args[0])
}

func cmdMessages(ts *testscript.TestScript, s *scene, args []string) {
	messages := s.world.Telegram.Messages()
	for _, m := range messages {
		fmt.Fprintf(ts.Stdout(), "message: %s\n", m.Text)
	}
	expect(ts, "messages", len(messages), args[0])
}

// cmdRequests checks how many requests a service has had since the latest action began.
func cmdRequests(ts *testscript.TestScript, s *scene, args []string) {
	requests := slices.DeleteFunc(s.world.Requests("", matcher(pairs(args[2:]))), func(r sandbox.Request) bool {
		_, isPlatform := all.Profiles.Named(string(r.Service))
		meant := args[0] == "" || args[0] == string(r.Service) || args[0] == "platforms" && isPlatform
		return r.Seq <= s.since || !meant
	})
	for _, r := range requests {
		fmt.Fprintln(ts.Stdout(), r.At.Format("15:04:05"), r.Op, r.Status)
	}
	expect(ts, "requests", len(requests), args[1])
}

func cmdPushes(ts *testscript.TestScript, s *scene, args []string) {
	expect(ts, "pushes", s.git.Stats().Pushes, args[0])
}

// cmdItems checks whether the latest action has fetched the first page of the ledger, as that now is.
func cmdItems(ts *testscript.TestScript, s *scene, args []string) {
	id, err := s.repo.Git("rev-parse", "refs/omni-publish/state:items/000/00.json")
	ts.Check(err)
	if read := s.git.Wanted(strings.TrimSpace(id)); read != (args[0] == "read") {
		ts.Fatalf("the items were read: %v", read)
	}
}

// cmdRemote runs git in the server's repository.
func cmdRemote(ts *testscript.TestScript, s *scene, args []string) {
	out, err := s.repo.Git(args...)
	ts.Check(err)
	fmt.Fprint(ts.Stdout(), out)
}

// cmdExpand copies a file, filling in its variables.
func cmdExpand(ts *testscript.TestScript, _ *scene, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[len(args)-1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// cmdReplace edits a file. \n stands for a line end.
func cmdReplace(ts *testscript.TestScript, _ *scene, args []string) {
	text, old := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, strings.ReplaceAll(args[2], `\n`, "\n"), 1)), 0o600))
}

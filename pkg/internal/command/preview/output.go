package preview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// maxNamed is how many articles that are left for the same reason the table
// names. More are counted.
const maxNamed = 5

// Table returns the preview for a terminal.
func (p Preview) Table() string {
	ranked := p.Entries()
	alike := map[string]int{}
	for _, a := range ranked {
		if a.Idle() {
			alike[a.rows(a.noun())]++
		}
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if len(ranked) > 0 {
		fmt.Fprintln(table, "ARTICLE\tACTION\tACCOUNTS\tWHY")
	}
	counted := map[string]bool{}
	for _, a := range ranked {
		switch fate := a.rows(a.noun()); {
		case !a.Idle() || alike[fate] <= maxNamed:
			fmt.Fprint(table, a.rows(a.Name()))
		case !counted[fate]:
			counted[fate] = true
			fmt.Fprint(table, a.rows("("+phrase.Count(alike[fate], a.noun())+")"))
		}
	}
	_ = table.Flush() // A builder cannot fail.
	for _, a := range ranked {
		out.WriteString(a.words(p.single && (a.Line == 0 || !a.Idle())))
	}
	lines := append([]string{out.String(), p.Tally() + "."}, p.Notes()...)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (a Article) noun() string {
	if a.Line > 0 {
		return "queue line"
	}
	return "article"
}

// rows returns the article's lines of the table, under the name given.
func (a Article) rows(name string) string {
	var rows strings.Builder
	for _, o := range a.Outcomes() {
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\n", cell(name), o.Action, o.Audience(), cell(o.Why))
		name = ""
	}
	return rows.String()
}

func cell(text string) string { return plain.OneLine(strings.ToValidUTF8(text, "\uFFFD")) }

// maxIdle keeps the problems of a long backlog from burying those that matter.
const maxIdle = 20

// Annotations returns the problems for a log, those of the articles that would
// go out first. An error that stops nothing is only a warning.
func (p Preview) Annotations() []runner.Annotation {
	var annotations, idleErrors, idleWarnings []runner.Annotation
	for _, a := range p.Entries() {
		for _, problem := range a.Problems {
			annotation := runner.Annotation{Level: runner.Warning, File: a.Path, Line: problem.Line, Message: problem.Message}
			if isError(problem) && a.Fails() {
				annotation.Level = runner.Error
			}
			switch {
			case !a.Idle():
				annotations = append(annotations, annotation)
			case isError(problem):
				idleErrors = append(idleErrors, annotation)
			default:
				idleWarnings = append(idleWarnings, annotation)
			}
		}
	}
	idle := slices.Concat(idleErrors, idleWarnings)
	if more := len(idle) - maxIdle; more > 0 && !p.single {
		idle = append(idle[:maxIdle], runner.Annotation{Level: runner.Notice,
			Message: "The articles that are left alone have " + phrase.Count(more, "more problem") + "; preview --html DIR and --json show them all."})
	}
	return append(annotations, idle...)
}

// Notes say what the verdicts rest on, and what to set.
func (p Preview) Notes() []string {
	f := p.forecast
	if len(f.Site.Entries) == 0 && f.Config.QueueFile == "" {
		return []string{`No article was found. Say where they are with a line such as articles: "posts/**/*.md" in ` + f.Config.File + "."}
	}
	if len(p.Articles)+len(p.Lines) == 0 && (p.single || len(f.Site.Entries) == 0) {
		return nil
	} else if len(p.Articles)+len(p.Lines) == 0 {
		return []string{"This pull request changes no article."}
	}
	var notes []string
	if !slices.ContainsFunc(f.Config.Accounts, config.Account.On) {
		notes = append(notes, "No account's secret is set here, so the usual platforms are shown. To choose, use the only setting.")
	}
	if note := pastNotes[f.past()]; note != "" {
		notes = append(notes, note)
	}
	created, mailed := map[string]int{}, map[string]int{}
	for _, a := range p.Articles {
		for _, c := range a.Copies {
			if c.Action == plan.Create || c.Action == plan.Announce {
				created[c.Account]++
			}
			if c.MailedTo != "" {
				mailed[c.Account]++
			}
		}
	}
	if slices.ContainsFunc(p.Articles, func(a Article) bool { return a.backlog }) {
		notes = append(notes, "To publish the backlog, set since to a date or to all; for one article, add omni_publish: {backfill: true}.")
	}
	var limited []string
	for _, account := range f.accounts {
		if n := mailed[account.Name]; n > 0 {
			notes = append(notes, fmt.Sprintf("%s would mail %s to its subscribers, which cannot be taken back.", account.Name, phrase.Count(n, "article")))
		}
		if note := account.Platform.CanonicalNote(); note != "" && created[account.Name] > 0 && !f.plan.Tx.HasPosted(account.Name) && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
		if limit := account.DailyLimit; limit > 0 && created[account.Name] > limit {
			drip := ""
			if account.BacklogPerDay != nil {
				drip = fmt.Sprintf(", and %d of the backlog", *account.BacklogPerDay)
			}
			limited = append(limited, fmt.Sprintf("%s (%d%s)", account.Name, limit, drip))
		}
	}
	if len(limited) > 0 {
		notes = append(notes, "The daily limit spreads new posts over several days, oldest first, on "+strings.Join(limited, ", ")+".")
	}
	return notes
}

// LeftOut says that a section's files are not among the articles, although they look it.
func LeftOut(section site.Section) string {
	return fmt.Sprintf("%s is dated, but is not taken for an article; if it is one, set articles to your blog's folders and %s", checkout.Some(section.Files), section.Glob)
}

// maxProblems is how many of an article's problems the Markdown lists.
const maxProblems = 20

// Markdown returns the preview for GitHub, with as many articles as fit in about
// limit bytes.
func (p Preview) Markdown(limit int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## omni-publish preview\n\n%s.\n", p.Tally())
	shown := p.Shown()
	for i, a := range shown {
		section := a.markdown()
		if out.Len()+len(section) > limit {
			fmt.Fprintf(&out, "\nThere is no room for %s; `omni-publish preview` shows them all.\n", phrase.Count(len(shown)-i, "more article"))
			break
		}
		out.WriteString(section)
	}
	for _, note := range p.Notes() {
		fmt.Fprintf(&out, "\n> %s\n", gfm.Text(note))
	}
	return out.String()
}

func (a Article) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s\n\n%s\n\n%s", gfm.Text(cmp.Or(a.Title, "Untitled")), gfm.Code(a.Name()), gfm.Header("Action", "Accounts", "Why"))
	for _, o := range a.Outcomes() {
		out.WriteString(gfm.Row("**"+o.Action.String()+"**", gfm.Text(o.Audience()), gfm.Text(o.Why)))
	}
	for _, p := range a.Problems[:min(len(a.Problems), maxProblems)] {
		fmt.Fprintf(&out, "\n- **%s**, line %d: %s", p.Severity, p.Line, gfm.Text(p.Message))
	}
	if more := len(a.Problems) - maxProblems; more > 0 {
		fmt.Fprintf(&out, "\n- and %d more", more)
	}
	if len(a.Problems) > 0 {
		out.WriteString("\n")
	}
	if details := a.details(); details != "" {
		out.WriteString("\n<details><summary>What each account gets</summary>\n" + details + "\n</details>\n")
	}
	return out.String()
}

// details shows what is about to be sent, less the articles' bodies.
func (a Article) details() string {
	var out strings.Builder
	for _, c := range a.Copies {
		if words := c.words(false); !c.plain() && words != "" && !a.Idle() {
			fmt.Fprintf(&out, "\n**%s**\n\n%s", gfm.Text(c.Label()), gfm.Block(words))
			continue
		}
		if c.Action == plan.Leave || c.Action == plan.Reject {
			continue
		}
		if c.Platform.Announces() {
			fmt.Fprintf(&out, "\n**%s**, %d of %d characters\n\n%s", gfm.Text(c.Label()), c.Length(c.Parts[0]), c.Platform.Announcements.Measure.Limit, gfm.Block(c.Post.Body))
			continue
		}
		fmt.Fprintf(&out, "\n**%s**\n\n", gfm.Text(c.Label()))
		for _, field := range c.Fields() {
			fmt.Fprintf(&out, "- %s: %s\n", field.Name, gfm.Code(field.Value))
		}
	}
	return out.String()
}

const (
	commentMarker = "<!-- omni-publish preview -->"
	// commentRoom leaves space for the notes within GitHub's 65,536 characters.
	commentRoom = 60_000
)

// Changed returns the preview of the articles that are among paths, or that
// show an image which is.
func (p Preview) Changed(paths []string) Preview {
	showsChange := func(c Copy) bool {
		return slices.ContainsFunc(c.Post.Images, func(image post.Image) bool { return slices.Contains(paths, image.Path) }) ||
			slices.ContainsFunc(c.Post.Pictures, func(picture post.Picture) bool { return slices.Contains(paths, picture.Path) })
	}
	return p.without(func(a Article) bool {
		return !slices.Contains(paths, a.Path) && !slices.ContainsFunc(a.Copies, showsChange)
	})
}

func (p Preview) without(drop func(Article) bool) Preview {
	p.Articles, p.Lines = slices.DeleteFunc(slices.Clone(p.Articles), drop), slices.DeleteFunc(slices.Clone(p.Lines), drop)
	return p
}

// Only returns the preview of one file, or says why there is none.
func (p Preview) Only(path string) (Preview, error) {
	switch f := p.forecast; {
	case path == f.Config.QueueFile || f.Site.ByPath(path) != nil:
		p.single = true
		return p.without(func(a Article) bool { return a.Path != path }), nil
	case strings.HasSuffix(path, ".jsonl"):
		return Preview{}, fmt.Errorf("%s is not the queue file; if it should be, set queue-file: %[1]s in %[2]s", path, f.Config.File)
	default:
		return Preview{}, fmt.Errorf("%s is not an article: %s", path, f.Site.WhyNot(path))
	}
}

// Comment keeps the one comment on a pull request up to date. A pull request
// that has never had an article gets none.
func (p Preview) Comment(ctx context.Context, repository *forge.Client, number int) error {
	body := commentMarker + "\n" + p.Markdown(commentRoom)
	switch earlier, err := repository.FindComment(ctx, number, commentMarker); {
	case err != nil:
		return err
	case earlier.Body == body, earlier.ID == 0 && len(p.Articles)+len(p.Lines) == 0:
		return nil
	case earlier.ID == 0:
		return repository.AddComment(ctx, number, body)
	default:
		return repository.EditComment(ctx, earlier.ID, body)
	}
}

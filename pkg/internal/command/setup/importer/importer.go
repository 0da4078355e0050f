// Package importer is the import command: it writes an account's articles as
// Markdown files that name their posts, so that the next run adopts them.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// An Import brings posts into one repository.
type Import struct {
	Root   *os.Root
	Config *config.Config
	// Accounts are those of Config that are on.
	Accounts []engine.Account
	// Ledger is nil if there is none to read.
	Ledger *ledger.State
	// Into is the folder for the files; "" means beside the newest article.
	Into  string
	Clock clock.Clock
	Out   io.Writer
}

// An exported post is one that an account has.
type exported struct {
	account engine.Account
	// home is what the account calls itself.
	home string
	platform.Existing
	// losses are what its Markdown lacks.
	losses []string
}

// inMarkdown converts a body that is HTML. One that cannot be converted stays HTML, which Markdown allows.
func (im Import) inMarkdown(c exported) exported {
	if !c.account.Platform.TakesHTML() {
		return c
	}
	body, export := c.Post.Body, c.account.Platform.Export
	if export.Tidy != nil {
		body = export.Tidy(body)
	}
	if export.OwnMarkup != nil {
		for _, found := range slices.Compact(export.OwnMarkup.FindAllString(body, 10)) {
			c.losses = append(c.losses, fmt.Sprintf("%s works only on %s, and an edit to the file ends that", plain.Shorten(plain.OneLine(found), 60), c.account.Platform.Title))
		}
	}
	account, _ := im.Config.Account(c.account.Name)
	converted, err := extract.Post(body, cmp.Or(c.URL, account.Fields["url"]+"/")) // A draft has no address.
	if err != nil {
		converted = extract.Result{Markdown: body, Warnings: []string{"it stays HTML, since " + err.Error()}}
	}
	c.Post.Body = converted.Markdown
	for _, warning := range converted.Warnings {
		loss, _, _ := strings.Cut(warning, ";") // The advice is for a site's pages.
		c.losses = append(c.losses, loss)
	}
	return c
}

// Run writes a file for each post that has none. One account's failure stops no other.
func (im Import) Run(ctx context.Context) error {
	accounts := slices.DeleteFunc(slices.Clone(im.Accounts), func(a engine.Account) bool { return !a.Platform.Exports() })
	if len(accounts) == 0 {
		secrets := im.Config.Platforms.Where((*platform.Profile).Exports).Each(config.SecretVariable)
		return config.Usagef("there is no account to import from; set %s", phrase.List(secrets, "or"))
	}
	s, err := site.Open(im.Root.FS(), im.Config.Site)
	if err != nil {
		return err
	}
	folder, err := chooseFolder(s, im.Into)
	if err != nil {
		return err
	}
	// An earlier import's files count, whether or not the settings take them for articles.
	earlier, err := site.Open(im.Root.FS(), site.Options{Platforms: im.Config.Platforms, Articles: []string{folder.glob()}})
	if err != nil {
		return err
	}
	unlisted := slices.DeleteFunc(earlier.Entries, func(e *site.Entry) bool { return s.ByPath(e.Path) != nil })
	index := newIndex(slices.Concat(s.Entries, unlisted), im.Ledger)
	var errs []error
	for _, a := range accounts {
		copies, err := im.list(ctx, a)
		if err != nil {
			errs = append(errs, explain(a, err))
			continue
		}
		im.place(index, a, copies)
	}
	return errors.Join(append(errs, im.writeAll(folder, index.unfiled))...)
}

// list returns the account's posts, oldest first, and then its drafts.
func (im Import) list(ctx context.Context, a engine.Account) ([]exported, error) {
	if a.Broken != nil {
		return nil, a.Broken
	}
	exporter, ok := a.Client.(platform.Exporter)
	if !ok {
		return nil, platform.Errorf(platform.Invalid, "%s does not give its posts back", a.Platform.Title)
	}
	identity, err := setup.Ask(ctx, im.Clock, im.Config.RetryDelays, a.Client.Identify)
	if err != nil {
		return nil, err
	}
	posts, err := setup.Ask(ctx, im.Clock, im.Config.RetryDelays, exporter.Export)
	var public, drafts []exported
	for _, p := range posts {
		if p.Withheld {
			continue
		}
		if p.Draft == nil {
			public = append(public, exported{account: a, home: identity.Name, Existing: p})
		} else {
			drafts = append(drafts, exported{account: a, home: identity.Name, Existing: p})
		}
	}
	slices.SortStableFunc(public, func(a, b exported) int { return a.Published.Compare(b.Published) })
	return append(public, drafts...), err
}

func explain(a engine.Account, err error) error {
	if fix := platform.AsError(err).Fix; fix != "" {
		return fmt.Errorf("%s: %w. %s", a.Name, err, fix)
	}
	return fmt.Errorf("%s: %w; run import again, which skips what it has written", a.Name, err)
}

// place adds each post to the index, and reports those that are left to a file that exists.
func (im Import) place(index *index, a engine.Account, copies []exported) {
	unnamed := slices.DeleteFunc(slices.Clone(copies), index.named)
	named := len(copies) - len(unnamed)
	var doubts []string
	for _, c := range unnamed {
		if linked, doubt := index.place(c); linked {
			named++
		} else if doubt != "" {
			doubts = append(doubts, doubt)
		}
	}
	fmt.Fprintf(im.Out, "%s: %s, %d already in the repository\n", a.Name, phrase.Count(len(copies), "post"), named)
	for _, doubt := range doubts {
		fmt.Fprintf(im.Out, "  %s\n", doubt)
	}
}

func (im Import) writeAll(folder folder, unfiled []*article) error {
	var public []string
	for _, a := range unfiled {
		name, err := im.write(folder, a)
		if err != nil {
			return err
		}
		if !a.isDraft() {
			public = append(public, name)
		}
	}
	if len(unfiled) == 0 || im.Config.DryRun {
		return nil
	}
	fmt.Fprintf(im.Out, "\nImported %s. The next publish links them, with no write and no announcement.\n", phrase.Count(len(unfiled), "article"))
	return im.review(folder, public)
}

// write saves the article under the first name that is free.
func (im Import) write(folder folder, a *article) (string, error) {
	a.copies[0] = im.inMarkdown(a.copies[0])
	text, err := a.markdown(folder, im.Config)
	if err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		name := a.fileName(folder, n)
		if err := setup.Create(im.Root, name, text, im.Config.DryRun); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		verb, note := "wrote", ""
		if im.Config.DryRun {
			verb = "would write"
		}
		if a.isDraft() {
			note = " (a draft)"
		}
		fmt.Fprintf(im.Out, "%s %s%s\n", verb, name, note)
		for _, loss := range a.copies[0].losses {
			fmt.Fprintf(im.Out, "  %s\n", loss)
		}
		return name, nil
	}
}

// review reads the files back as a run would, and says what to know before a push.
func (im Import) review(folder folder, written []string) error {
	s, err := site.Open(im.Root.FS(), im.Config.Site)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(written, func(name string) bool { return s.ByPath(name) == nil }) {
		fmt.Fprintf(im.Out, "The settings do not take them for articles yet: add %q to articles in %s.\n", folder.glob(), im.Config.File)
	}
	fmt.Fprintln(im.Out, "After that the file decides: an edit clears each field that it lacks.")
	for _, p := range im.Config.Platforms {
		if p.Exports() && p.Export.Omits != "" && slices.ContainsFunc(im.Accounts, func(a engine.Account) bool { return a.Platform == p }) {
			fmt.Fprintf(im.Out, "%s does not list an article's %s, so the files lack those, and an edit leaves them alone.\n", p.Title, p.Export.Omits)
		}
	}
	if slices.ContainsFunc(written, func(name string) bool { e := s.ByPath(name); return e != nil && e.SiteURL != "" }) {
		fmt.Fprintln(im.Out, "Your site will build these files too, and they were not written for it: check its build before you push.")
	}
	return nil
}

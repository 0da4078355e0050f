package devto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// maxPerPage is the most that Forem gives. Reads are scarce, so a listing asks
// for that, and for less only when a page is too large to take in.
const maxPerPage = 1000

// A listing is the account's articles: drafts, scheduled and published.
type listing []listed

func (c *client) List(ctx context.Context, _ time.Time) ([]platform.Existing, error) {
	l, err := c.list(ctx, none)
	return l.existing(), err
}

func (c *client) Export(ctx context.Context) ([]platform.Existing, error) {
	l, err := c.readPages(ctx, func(listing) bool { return true })
	return l.existing(), err
}

func (l listing) existing() []platform.Existing {
	existing := make([]platform.Existing, len(l))
	for i, a := range l {
		existing[i] = a.existing()
	}
	return existing
}

// lookUp returns the article with that id, or nil if it is not listed. Reading
// by id will not do: that is cached, and hides drafts.
func (c *client) lookUp(ctx context.Context, id int64) (*listed, error) {
	l, err := c.list(ctx, hasID(id))
	return l.first(hasID(id)), err
}

func none(listed) bool { return false }

func hasID(id int64) func(listed) bool { return func(a listed) bool { return a.ID == id } }

func (l listing) first(matches func(listed) bool) *listed {
	if i := slices.IndexFunc(l, matches); i >= 0 {
		return &l[i]
	}
	return nil
}

// list reads as far as a page with an article that is wanted. Only such articles
// and our own drafts keep their bodies: a large account's would take more memory than all else.
func (c *client) list(ctx context.Context, wanted func(listed) bool) (listing, error) {
	return c.readPages(ctx, func(page listing) bool {
		for i := range page {
			if !wanted(page[i]) && page[i].attempt() == "" {
				page[i].Body = ""
			}
		}
		return page.first(wanted) == nil
	})
}

// readPages reads until a page is empty, since the server may give fewer than were
// asked for, or until visit, which may edit the page, returns false.
func (c *client) readPages(ctx context.Context, visit func(page listing) (more bool)) (listing, error) {
	number := 0
	read := func(string) ([]listed, string, error) {
		number++
		page, err := c.page(ctx, number)
		if len(page) == 0 || !visit(page) {
			return page, "", err
		}
		return page, strconv.Itoa(number + 1), nil
	}
	stuck := platform.Harmless.Failure("%s repeated a page of the account's articles", c.site.Host)
	l, err := platform.ReadAll(read, func(a listed) int64 { return a.ID }, stuck)
	if errors.Is(err, platform.ErrTooLarge) && c.perPage > 10 {
		c.perPage /= 10
		return c.readPages(ctx, visit)
	}
	return l, err
}

func (c *client) page(ctx context.Context, number int) (page listing, err error) {
	if _, err := c.get(ctx, fmt.Sprintf("/articles/me/all?page=%d&per_page=%d", number, c.perPage), &page); err != nil {
		return nil, err
	}
	if page == nil || slices.ContainsFunc(page, hasID(0)) {
		return nil, platform.Harmless.Failure("%s answered with something other than a list of articles", c.site.Host)
	}
	return page, nil
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	if a.Handle == nil {
		return c.findDraft(ctx, a)
	}
	d, err := draftOf(a.Handle)
	if err != nil {
		return platform.Finding{}, err
	}
	wanted := hasID(d.ID)
	refused := d.Refused != "" && d.Refused == a.Post.CanonicalURL
	if refused {
		wanted = none
	}
	l, err := c.list(ctx, wanted)
	if err != nil {
		return platform.Finding{}, err
	}

	// A PUT cannot duplicate, so going on with the same id needs no proof.
	absent := platform.Finding{Verdict: platform.Absent, Handle: a.Handle}
	switch article := l.first(hasID(d.ID)); {
	case article != nil && article.Published:
		return found(article, "Article %d is published."), nil
	case refused:
		return c.findCanonical(l, a), nil
	case article != nil:
		absent.Evidence = fmt.Sprintf("Article %d is still a draft.", d.ID)
	default:
		absent.Evidence = fmt.Sprintf("Article %d is not in the account's list; it may have been moved to another community.", d.ID)
	}
	return absent, nil
}

// findCanonical looks for the article that holds the attempt's canonical URL.
func (c *client) findCanonical(l listing, a platform.Attempt) platform.Finding {
	const fix = "Give one of the two another canonical URL, or unpublish the other, then retry this job with --force."
	holder := l.first(func(x listed) bool { return x.Published && x.CanonicalURL == a.Post.CanonicalURL })
	switch {
	case holder == nil:
		return platform.Finding{Evidence: fmt.Sprintf(
			"%s says that a published article already has the canonical URL %s, and it is not in this account's list: it is someone else's, or was moved to another community. %s",
			c.site.Host, a.Post.CanonicalURL, fix)}
	case a.Taken(holder.existing().ID):
		return platform.Finding{Evidence: fmt.Sprintf(
			"The canonical URL %s is in use by %s, which belongs to another file. %s", a.Post.CanonicalURL, holder.URL, fix)}
	default:
		return found(holder, "Article %d is published with the same canonical URL.")
	}
}

// findDraft looks for the marker of an attempt whose draft's id never arrived.
func (c *client) findDraft(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	marked := func(x listed) bool { return strings.Contains(x.Body, platform.Marker(a.ID)) }
	l, err := c.list(ctx, marked)
	steady := true
	if err == nil && l.first(marked) == nil && a.Settled && len(l) > 0 {
		// While the list changes, an article can slip onto a page that has been
		// read, even from one that then looks empty.
		earlier := l
		l, err = c.list(ctx, marked)
		steady = slices.EqualFunc(earlier, l, func(x, y listed) bool { return x.ID == y.ID })
	}
	switch article := l.first(marked); {
	case err != nil:
		return platform.Finding{}, err
	case article != nil && article.Published:
		return found(article, "Article %d carries this attempt's marker and is published."), nil
	case article != nil:
		evidence := fmt.Sprintf("Draft %d carries this attempt's marker.", article.ID)
		return platform.Finding{Verdict: platform.Drafted, Handle: draft{ID: article.ID}.handle(), Evidence: evidence}, nil
	case !a.Settled:
		return platform.Finding{Evidence: "No article carries this attempt's marker yet, but the request may still take effect."}, nil
	case !steady:
		return platform.Finding{Evidence: "The account's list of articles changed while it was being read."}, nil
	default:
		return platform.Finding{Verdict: platform.Absent, Evidence: "No article in the account's full list carries this attempt's marker."}, nil
	}
}

// found reports the article as public. evidence is a format for its id.
func found(article *listed, evidence string) platform.Finding {
	return platform.Finding{Verdict: platform.Found, Remote: remote(article.ID, article.URL), Evidence: fmt.Sprintf(evidence, article.ID)}
}

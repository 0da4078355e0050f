package devto

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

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
	marked := func(x listed) bool { return strings.Contains(x.Body, marker(a.ID)) }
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

package hashnode

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// staleness is a little more than the age of Hashnode's oldest cached answer.
const staleness = 30 * time.Second

// A search is the look for one attempt's post or draft.
type search struct {
	*client
	platform.Attempt
	// draft has no ID if the attempt has no handle.
	draft    draft
	pageSize int
}

// Find recognises the post by its content: a published draft keeps no link to it.
func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	s := search{client: c, Attempt: a, pageSize: pageSize}
	if !a.Settled {
		s.pageSize--
	}
	if a.Handle != nil {
		var err error
		if s.draft, err = draftOf(a.Handle); err != nil {
			return platform.Finding{}, err
		}
	}
	s.draft.Slug = cmp.Or(s.draft.Slug, slugOf(a.Post))

	finding, err := s.lookOnce(ctx)
	if err != nil || finding.Verdict != platform.Absent {
		return finding, err
	}
	if !a.Settled {
		return platform.Finding{Evidence: "Nothing matches yet, but the request may still take effect."}, nil
	}
	if c.Clock.Sleep(ctx, min(staleness, c.Settle)) != nil {
		return platform.Finding{}, platform.Errorf(platform.Down, "time ran out between two looks at Hashnode")
	}
	if finding, err = s.lookOnce(ctx); err != nil || finding.Verdict != platform.Absent || a.Handle == nil {
		return finding, err
	}
	return s.checkDraft(ctx)
}

// lookOnce's Absent means only that nothing was seen.
func (s search) lookOnce(ctx context.Context) (platform.Finding, error) {
	posts, err := s.posts(ctx)
	if err != nil {
		return platform.Finding{}, err
	}
	switch sure := s.matching(posts, s.isOurPost); {
	case len(sure) == 1:
		remote := platform.Remote{ID: sure[0].ID, URL: sure[0].URL}
		return platform.Finding{Verdict: platform.Found, Remote: remote, Evidence: "The post is at " + remote.URL + "."}, nil
	case len(sure) > 1:
		return platform.Finding{Evidence: "Several posts match this article: " + addresses(sure) + "."}, nil
	}
	if s.Handle == nil {
		if finding, err := s.findDraft(ctx); err != nil || finding.Verdict != platform.Absent {
			return finding, err
		}
	}
	if similar := s.matching(posts, s.resembles); len(similar) > 0 {
		return platform.Finding{Evidence: "These posts share this article's slug or title, but may be others: " + addresses(similar) + "."}, nil
	}
	return platform.Finding{Verdict: platform.Absent, Evidence: "Two full listings show no such post or draft."}, nil
}

// posts lists the publication's posts. An early look asks nothing that a settled
// one will ask, so that its cached miss cannot come back as the proof.
func (s search) posts(ctx context.Context) ([]entry, error) {
	posts, err := s.listAll(ctx, "posts", postKeys, s.pageSize)
	if err != nil || !s.Settled || s.draft.Slug == "" {
		return posts, err
	}
	// A post that is hidden from feeds may be missing from the list.
	p, err := s.queryPublication(ctx, operation{
		Query:     `query PostBySlug($id: ObjectId!, $slug: String!) { publication(id: $id) { id post(slug: $slug) { ` + postKeys + ` } } }`,
		Variables: map[string]string{"id": s.publicationID, "slug": s.draft.Slug},
		mayMiss:   true,
	})
	if err != nil {
		return nil, err
	}
	if p.Post != nil && !slices.ContainsFunc(posts, p.Post.is) {
		posts = append(posts, *p.Post)
	}
	return posts, nil
}

func (s search) findDraft(ctx context.Context) (platform.Finding, error) {
	drafts, err := s.drafts(ctx, selection{fields: draftKeys})
	if err != nil {
		return platform.Finding{}, err
	}
	switch ours := s.matching(drafts, s.hasOurNames); len(ours) {
	case 0:
		return platform.Finding{Verdict: platform.Absent}, nil
	case 1:
		d := draft{ID: ours[0].ID, Slug: ours[0].Slug}
		return platform.Finding{Verdict: platform.Drafted, Handle: d.handle(), Evidence: "Draft " + d.ID + " has this article's slug and title."}, nil
	default:
		return platform.Finding{Evidence: fmt.Sprintf("%d drafts have this article's slug and title; delete all but one.", len(ours))}, nil
	}
}

// checkDraft completes the proof of absence: publishing a draft deletes it.
func (s search) checkDraft(ctx context.Context) (platform.Finding, error) {
	if obstacle, err := s.obstacle(ctx, s.draft); err != nil || obstacle != "" {
		return platform.Finding{Evidence: obstacle}, err
	}
	evidence := fmt.Sprintf("Draft %s still exists, and two full listings show no such post.", s.draft.ID)
	return platform.Finding{Verdict: platform.Absent, Handle: s.Handle, Evidence: evidence}, nil
}

// obstacle says why a draft is not ours to publish, if it is not. Only the lists can
// tell: a deleted draft is merely made inactive, and no field of it shows that.
func (c *client) obstacle(ctx context.Context, d draft) (string, error) {
	live, err := c.drafts(ctx, selection{fields: draftKeys})
	switch i := slices.IndexFunc(live, entry{ID: d.ID}.is); {
	case err != nil:
		return "", err
	case i < 0:
		return fmt.Sprintf("Draft %s is gone and no post matches: it was deleted, or was published and then changed or removed.", d.ID), nil
	case !live[i].ScheduledDate.IsZero():
		return fmt.Sprintf("Draft %s is scheduled for %s UTC on Hashnode, and is recorded once it is out. To have it published now, cancel the schedule there.",
			d.ID, live[i].ScheduledDate.UTC().Format(time.DateTime)), nil
	}
	return "", nil
}

// matching returns the entries that match and belong to no other job.
func (s search) matching(entries []entry, matches func(entry) bool) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !matches(e) || s.Taken(e.ID) })
}

func (s search) isOurPost(e entry) bool {
	if s.Post.CanonicalURL != "" && e.CanonicalURL == s.Post.CanonicalURL {
		return true
	}
	return s.hasOurNames(e) && !e.PublishedAt.Before(s.Began.Add(-skew))
}

// hasOurNames reports whether e has our title and slug, and no canonical URL
// that says it is another article.
func (s search) hasOurNames(e entry) bool {
	foreign := e.CanonicalURL != "" && e.CanonicalURL != e.URL && e.CanonicalURL != s.Post.CanonicalURL
	return !foreign && e.Title == s.Post.Title && (s.draft.Slug == "" || s.hasOurSlug(e))
}

func (s search) resembles(e entry) bool {
	return s.hasOurSlug(e) || strings.EqualFold(strings.TrimSpace(e.Title), strings.TrimSpace(s.Post.Title))
}

// slugSuffix is what Hashnode may add to a slug that is in use.
var slugSuffix = regexp.MustCompile(`^(-\d+)*$`)

func (s search) hasOurSlug(e entry) bool {
	suffix, ok := strings.CutPrefix(e.Slug, s.draft.Slug)
	return ok && s.draft.Slug != "" && slugSuffix.MatchString(suffix)
}

func addresses(posts []entry) string { return enumerate(posts, func(e entry) string { return e.URL }) }

package fakehashnode

import (
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	maxTags      = 15
	maxCoAuthors = 4
)

// input is every mutation's input; the schema says which fields each may have.
// On an update, a missing field keeps its value and a null clears it.
type input struct {
	ID, DraftID, PublicationID string
	ContentType, Key           string

	Title, Subtitle, ContentMarkdown, Slug   standin.Optional[string]
	OriginalArticleURL, SeriesID, CoverImage standin.Optional[string]

	Tags              standin.Optional[[]struct{ Slug, Name string }]
	PublishedAt       standin.Optional[time.Time]
	IsDelisted        standin.Optional[bool]
	CoAuthors         []string
	CoverImageOptions struct{ CoverImageURL standin.Optional[string] }
	Settings          struct{ Delist, SlugOverridden standin.Optional[bool] }
}

func (v *visit) mutations() object {
	return object{
		"publishPost":          v.signedIn(func(a arguments) (any, *failure) { return v.create(a.Input, false) }),
		"createDraft":          v.signedIn(func(a arguments) (any, *failure) { return v.create(a.Input, true) }),
		"updatePost":           v.owned(false, v.update),
		"updateDraft":          v.owned(true, v.update),
		"removePost":           v.owned(false, v.discard),
		"deleteDraft":          v.owned(true, v.discard),
		"publishDraft":         v.owned(true, v.publishDraft),
		"createImageUploadURL": v.signedIn(v.beginUpload),
		"confirmImageUpload":   v.signedIn(v.confirmUpload),
	}
}

func (v *visit) payload(d *document) object {
	doc := v.documentObject(d)
	return object{"post": doc, "draft": doc}
}

func (v *visit) create(in input, draft bool) (any, *failure) {
	p, ok := v.findPublication(in.PublicationID, "")
	if !ok {
		return nil, failf(notFound, "Publication not found")
	}
	if err := v.checkMember(p); err != nil {
		return nil, err
	}
	return v.write(&document{id: v.newID(), in: p, draft: draft, created: v.Now}, revision{}, in)
}

func (v *visit) update(d *document, in input) (any, *failure) { return v.write(d, d.latest(), in) }

func (v *visit) discard(d *document, _ input) (any, *failure) {
	if !d.draft {
		v.NoteRemoval(d)
	}
	v.remove(d)
	return v.payload(d), nil
}

func (v *visit) publishDraft(draft *document, _ input) (any, *failure) {
	r := draft.latest()
	r.removed, r.scheduled = false, time.Time{}
	if !r.ownSlug {
		r.slug = ""
	}
	result, err := v.write(&document{id: v.newID(), in: draft.in, created: v.Now}, r, input{})
	if err == nil && !v.Switches.KeepDrafts {
		v.remove(draft)
	}
	return result, err
}

// write saves r, changed as in asks, as d's next revision.
func (v *visit) write(d *document, r revision, in input) (any, *failure) {
	r.apply(in)
	switch {
	case !d.draft && v.user.Account.Contributor:
		return nil, failf(forbidden, "Contributors cannot publish. Submit the draft for review.")
	case !d.draft && strings.TrimSpace(r.title) == "":
		return nil, failf(badInput, "A post needs a title.")
	case v.Switches.FailsOn != "" && strings.Contains(r.title, v.Switches.FailsOn):
		return nil, generalFailure()
	case len(r.tags) > maxTags:
		return nil, failf(badInput, "A post can have at most %d tags.", maxTags)
	case len(in.CoAuthors) > maxCoAuthors:
		return nil, failf(badInput, "A post can have at most %d co-authors.", maxCoAuthors)
	case r.seriesID != "" && d.in.seriesName(r.seriesID) == "":
		return nil, failf(badInput, "The series does not belong to this publication.")
	}
	for _, t := range in.Tags.Value {
		v.ensureTag(t.Slug, t.Name, v.Now)
	}
	if !d.draft && len(d.revisions) > 0 && r.delisted && !d.latest().delisted {
		v.NoteRemoval(d)
	}
	v.save(d, r)
	return v.payload(d), nil
}

func (r *revision) apply(in input) {
	in.Title.Apply(&r.title)
	in.Subtitle.Apply(&r.subtitle)
	in.ContentMarkdown.Apply(&r.body)
	in.Slug.Apply(&r.slug)
	in.OriginalArticleURL.Apply(&r.canonical)
	in.SeriesID.Apply(&r.seriesID)
	in.PublishedAt.Apply(&r.publishedAt)
	in.CoverImage.Apply(&r.cover)
	in.CoverImageOptions.CoverImageURL.Apply(&r.cover)
	in.IsDelisted.Apply(&r.delisted)
	in.Settings.Delist.Apply(&r.delisted)
	in.Settings.SlugOverridden.Apply(&r.ownSlug)
	if in.Tags.Given {
		r.tags = standin.Map(in.Tags.Value, func(t struct{ Slug, Name string }) string { return t.Slug })
	}
}

package fakehashnode

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const maxDraftPage = 50

// A visit is one operation: who asks, and the instant whose state they see.
type visit struct {
	*Server
	user *user // nil without a working token
	asOf time.Time
}

func (v *visit) queries() object {
	return object{
		"me":                       v.signedIn(v.me),
		"publication":              v.publication,
		"post":                     v.post,
		"draft":                    v.owned(true, func(d *document, _ input) (any, *failure) { return v.documentObject(d), nil }),
		"tag":                      v.tag,
		"searchPostsOfPublication": v.search,
	}
}

func (v *visit) signedIn(resolve resolver) resolver {
	return func(args arguments) (any, *failure) {
		if v.user == nil {
			return nil, signInFirst()
		}
		return resolve(args)
	}
}

func (v *visit) me(arguments) (any, *failure) {
	me := userObject(v.user)
	me["publications"] = func(args arguments) (any, *failure) {
		return connect(publicationsOf(v.user), args, v.Switches.MaxPage, publication.id, v.publicationObject)
	}
	return me, nil
}

func (v *visit) findPublication(id, host string) (publication, bool) {
	for _, u := range v.Users {
		for _, p := range publicationsOf(u) {
			if p.id() == id || p.host() == host {
				return p, true
			}
		}
	}
	return publication{}, false
}

func (p publication) checkPlan() *failure {
	if p.owner.Account.NoPro {
		return failf(forbidden, "Publication does not have an active Pro plan. Upgrade in your dashboard to access this via the API.")
	}
	return nil
}

func (v *visit) publication(args arguments) (any, *failure) {
	p, ok := v.findPublication(args.ID, args.Host)
	if !ok {
		return nil, nil
	}
	return v.publicationObject(p), p.checkPlan()
}

func (v *visit) post(args arguments) (any, *failure) {
	if d := v.Record(args.ID); d != nil && !d.draft && d.at(v.asOf) != nil {
		return v.documentObject(d), nil
	}
	return nil, nil
}

// owned resolves a field that names a post or draft, if the user may work on it.
func (v *visit) owned(draft bool, resolve func(*document, input) (any, *failure)) resolver {
	return v.signedIn(func(args arguments) (any, *failure) {
		d := v.Record(cmp.Or(args.ID, args.Input.ID, args.Input.DraftID))
		exists := d != nil && d.draft == draft && d.at(v.asOf) != nil && (!d.at(v.asOf).removed || draft && v.Switches.DeletedDraftsAnswer)
		switch {
		case draft && (!exists || d.in.owner != v.user):
			return nil, failf(notFound, "Draft not found")
		case !exists:
			return nil, failf(notFound, "Post not found")
		}
		if err := v.checkMember(d.in); err != nil {
			return nil, err
		}
		return resolve(d, args.Input)
	})
}

func (v *visit) checkMember(p publication) *failure {
	if p.owner != v.user {
		return failf(forbidden, "You are not a member of this publication.")
	}
	return p.checkPlan()
}

func (v *visit) tag(args arguments) (any, *failure) {
	if t := v.tags[args.Slug]; t != nil && !t.visible.After(v.asOf) {
		return tagObject(t), nil
	}
	return nil, nil
}

func (v *visit) search(args arguments) (any, *failure) {
	p, ok := v.findPublication(args.Filter.PublicationID, "")
	if !ok {
		return nil, failf(notFound, "Publication not found")
	}
	if err := p.checkPlan(); err != nil {
		return nil, err
	}
	return v.page(args, v.Switches.MaxPage, v.list(p, false, func(r *revision) bool {
		return r.removed == args.Filter.DeletedOnly && strings.Contains(strings.ToLower(r.title), strings.ToLower(args.Filter.Query))
	}))
}

// list returns the publication's posts or drafts, newest first.
func (v *visit) list(p publication, drafts bool, keep func(*revision) bool) []*document {
	var found []*document
	for _, d := range slices.Backward(v.Records) {
		if r := d.at(v.asOf); r != nil && d.in == p && d.draft == drafts && keep(r) {
			found = append(found, d)
		}
	}
	return found
}

func (v *visit) page(args arguments, most int, docs []*document) (any, *failure) {
	return connect(docs, args, most, (*document).key, v.documentObject)
}

func connect[T any](items []T, args arguments, most int, cursor func(T) string, node func(T) object) (any, *failure) {
	from := 0
	if args.After != "" {
		if from = 1 + slices.IndexFunc(items, func(item T) bool { return cursor(item) == args.After }); from == 0 {
			return nil, failf(badInput, "Invalid cursor")
		}
	}
	page := standin.Window(items, from, min(max(args.First, 1), most))
	edges, info := []object{}, object{"hasNextPage": from+len(page) < len(items)}
	for _, item := range page {
		edges, info["endCursor"] = append(edges, object{"node": node(item), "cursor": cursor(item)}), cursor(item)
	}
	return object{"edges": edges, "pageInfo": info, "totalDocuments": len(items)}, nil
}

func (v *visit) publicationObject(p publication) object {
	drafts := func(keep func(*revision) bool) resolver {
		return v.signedIn(func(args arguments) (any, *failure) {
			if err := v.checkMember(p); err != nil {
				return nil, err
			}
			return v.page(args, min(v.Switches.MaxPage, maxDraftPage), v.list(p, true, keep))
		})
	}
	open := drafts(func(r *revision) bool { return !r.removed && r.scheduled.IsZero() })
	scheduled := drafts(func(r *revision) bool { return !r.removed && !r.scheduled.IsZero() })
	none := drafts(func(*revision) bool { return false })
	return object{
		"id": p.id(), "url": "https://" + p.host(), "title": p.owner.Name + "'s blog", "author": userObject(p.owner),
		"drafts": open, "allDrafts": open, "scheduledDrafts": scheduled, "allScheduledDrafts": scheduled, "submittedDrafts": none,
		"posts": func(args arguments) (any, *failure) {
			return v.page(args, v.Switches.MaxPage, v.list(p, false, func(r *revision) bool { return !r.removed && !r.delisted }))
		},
		"post": func(args arguments) (any, *failure) {
			if found := v.list(p, false, func(r *revision) bool { return !r.removed && r.slug == args.Slug }); found != nil {
				return v.documentObject(found[0]), nil
			}
			return nil, nil
		},
		"series": func(args arguments) (any, *failure) { return findSeries(p, "slug", args.Slug), nil },
		"seriesList": func(args arguments) (any, *failure) {
			return connect(seriesOf(p), args, v.Switches.MaxPage, func(o object) string { return o["id"].(string) }, func(o object) object { return o })
		},
	}
}

func seriesOf(p publication) (all []object) {
	for i, name := range p.owner.Account.Series {
		all = append(all, object{"id": p.seriesID(i), "name": name, "slug": standin.Slug(name)})
	}
	return all
}

func findSeries(p publication, field, value string) any {
	for _, series := range seriesOf(p) {
		if series[field] == value {
			return series
		}
	}
	return nil
}

var htmlComment = standin.Pattern(`(?s)<!--.*?-->`)

// documentObject has the fields of both a post and a draft; the schema says
// which of them can be asked for.
func (v *visit) documentObject(d *document) object {
	const iso = "2006-01-02T15:04:05.000Z"
	r := d.at(v.asOf)
	markdown := r.body
	if v.Switches.AlterMarkdown {
		markdown = strings.TrimSpace(htmlComment().ReplaceAllString(markdown, ""))
	}
	tags := standin.Map(r.tags, func(slug string) object { return tagObject(v.tags[slug]) })
	doc := object{
		"id": d.id, "slug": r.slug, "url": d.url(r), "title": r.title, "subtitle": standin.Nullable(r.subtitle),
		"canonicalUrl": standin.Nullable(r.canonical), "tags": tags, "series": findSeries(d.in, "id", r.seriesID),
		"publishedAt": cmp.Or(r.publishedAt, d.created).UTC().Format(iso), "updatedAt": cmp.Or(r.visible, d.created).UTC().Format(iso),
		"author": userObject(d.in.owner), "preferences": object{"isDelisted": r.delisted},
		"content": object{"markdown": markdown, "html": "<p>" + html.EscapeString(markdown) + "</p>"},
	}
	if !r.scheduled.IsZero() {
		doc["scheduledDate"] = r.scheduled.UTC().Format(iso)
	}
	if r.cover != "" {
		doc["coverImage"] = object{"url": r.cover}
	}
	return doc
}

func userObject(u *user) object {
	return object{"id": fmt.Sprintf("05e7%020x", u.ID), "username": u.Name, "name": u.Name}
}

func tagObject(t *tag) object { return object{"id": t.id, "slug": t.slug, "name": t.name} }

package hashnode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

func (c *client) Stage(ctx context.Context, p post.Post, cache platform.Cache) (post.Post, []string, error) {
	tagNotes, err := c.resolveTags(ctx, tagsOf(p), cache)
	if err != nil {
		return post.Post{}, nil, err
	}
	seriesNotes, err := c.resolveSeries(ctx, p.Series)
	if err != nil {
		return post.Post{}, nil, err
	}
	p, imageNotes, err := c.UploadImages(ctx, p, cache, platform.ImageStore{Title: "Hashnode", Max: maxImage, Upload: c.upload})
	if err != nil {
		return post.Post{}, nil, err
	}
	return p, slices.Concat(tagNotes, seriesNotes, imageNotes), nil
}

type tag struct {
	Slug string `json:"slug"`
	Name string `json:"name,omitempty"`
}

func tagsOf(p post.Post) []tag {
	var tags []tag
	for _, name := range p.Tags {
		slug := slugify(name)
		if slug != "" && !slices.ContainsFunc(tags, func(t tag) bool { return t.Slug == slug }) {
			tags = append(tags, tag{Slug: slug, Name: name})
		}
	}
	return tags
}

// resolveTags asks, in one query, about the tags that are not known yet.
func (c *client) resolveTags(ctx context.Context, tags []tag, cache platform.Cache) (notes []string, err error) {
	var unknown []tag
	for _, t := range tags {
		var cached tag
		if value, ok := cache.Get("tag/" + t.Slug); ok && json.Unmarshal([]byte(value), &cached) == nil {
			c.tags[t.Slug] = cached
		} else if _, ok := c.tags[t.Slug]; !ok {
			unknown = append(unknown, t)
		}
	}
	if len(unknown) == 0 {
		return nil, nil
	}
	var found map[string]tag
	if err := c.call(ctx, tagQuery(unknown), &found); err != nil {
		if !platform.HasClass(err, platform.Down) {
			return nil, err
		}
		// A slug alone names an existing tag just as well.
		return []string{fmt.Sprintf("The tags were sent unchecked: %v.", err)}, nil
	}
	for i, t := range unknown {
		if existing := found[tagAlias(i)]; existing.Slug != "" {
			c.tags[t.Slug] = existing
			cache.Put("tag/"+t.Slug, string(platform.JSON(existing)))
		} else {
			c.tags[t.Slug] = t
			notes = append(notes, fmt.Sprintf("The tag %q is new to Hashnode, so nobody follows it yet.", t.Slug))
		}
	}
	return notes, nil
}

func tagAlias(i int) string { return fmt.Sprint("t", i) }

func tagQuery(tags []tag) operation {
	var parameters, fields []string
	variables := map[string]string{}
	for i, t := range tags {
		alias := tagAlias(i)
		variables[alias] = t.Slug
		parameters = append(parameters, fmt.Sprintf("$%s: String!", alias))
		fields = append(fields, fmt.Sprintf("%s: tag(slug: $%[1]s) { id name slug }", alias))
	}
	query := fmt.Sprintf("query Tags(%s) { %s }", strings.Join(parameters, ", "), strings.Join(fields, " "))
	return operation{Query: query, Variables: variables, mayMiss: true}
}

// resolveSeries finds a series by its name or slug. The API cannot create one.
func (c *client) resolveSeries(ctx context.Context, name string) (notes []string, err error) {
	if _, known := c.series[name]; !known && name != "" {
		all, err := c.listAll(ctx, "seriesList", "id name slug", pageSize)
		if err != nil {
			return nil, err
		}
		var byName, bySlug string
		for _, s := range all {
			if strings.EqualFold(s.Name, name) {
				byName = s.ID
			} else if s.Slug == slugify(name) {
				bySlug = s.ID
			}
		}
		c.series[name] = cmp.Or(byName, bySlug)
	}
	if name != "" && c.series[name] == "" {
		notes = append(notes, fmt.Sprintf("The publication has no series %q. Create it in Hashnode's dashboard, and the article joins it with its next edit.", name))
	}
	return notes, nil
}

// slugOf is the slug that we ask for; empty if the title has no letter or digit.
func slugOf(p post.Post) string { return cmp.Or(slugify(p.Slug), slugify(p.Title)) }

func slugify(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	return strings.Join(words, "-")
}

const maxImage = 8 << 20

func (c *client) upload(ctx context.Context, image platform.ImageFile) (string, error) {
	op := operation{gone: func(reason string) *platform.Error { return platform.Harmless.Failure("Hashnode answered: %s", reason) }}
	created, err := c.mutate(ctx, op, "createImageUploadURL", map[string]string{"contentType": image.ContentType}, "presignedPut { url cdnUrl key }")
	if err != nil {
		return "", err
	}
	if err := c.store(ctx, created.PresignedPut.URL, image.ContentType, image.Data); err != nil {
		return "", err
	}
	confirmed, err := c.mutate(ctx, op, "confirmImageUpload", map[string]string{"key": created.PresignedPut.Key}, "ok cdnUrl")
	if err != nil {
		return "", err
	}
	if !confirmed.OK {
		return "", platform.Errorf(platform.Invalid, "Hashnode found it too large")
	}
	address := cmp.Or(confirmed.CDNURL, created.PresignedPut.CDNURL)
	if !c.secure(address) {
		return "", platform.Errorf(platform.Down, "Hashnode gave no usable address for it")
	}
	return address, nil
}

// store puts an image at a signed address, which is not to see the token.
func (c *client) store(ctx context.Context, address, contentType string, data []byte) error {
	if !c.secure(address) {
		return platform.Errorf(platform.Down, "Hashnode gave no https address to upload to")
	}
	resp, err := c.HTTP.Do(ctx, platform.Request{Method: http.MethodPut, URL: address}.WithBody(contentType, data))
	if err != nil || resp.OK() {
		return err
	}
	failure := platform.Errorf(platform.Down, "Hashnode's image store answered %d", resp.Status)
	failure.Repeatable = resp.Status >= 500
	return failure
}

// secure reports whether address is https, or plain http on the API's own
// machine when that is how the API is reached.
func (c *client) secure(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	api, err := url.Parse(c.URL)
	return u.Scheme == "https" || err == nil && u.Scheme == api.Scheme && u.Hostname() == api.Hostname()
}

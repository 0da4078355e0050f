package render

import (
	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// setBodyOf sets the body from the file's input or, if that is wanted, from the article's page.
func (d *draft) setBodyOf(e *site.Entry, input normalize.Input) flavor.Result {
	switch {
	case !e.FromSite():
		return d.setBody(input)
	case e.Sighting.Body == "" && e.Sighting.Awaits == "":
		d.report(1, post.Warningf("the body is to come from the site, which has not been read, so this is made from the file; set site-dir, or turn site-check on"))
		return d.setBody(input)
	case e.Sighting.Body == "":
		return convert(input, d.platform) // It waits, and the file's faults are not the post's.
	}
	before := len(d.problems)
	body := d.setBody(normalize.Input{Body: e.Sighting.Body, FirstLine: 1, Titles: input.Titles, Site: input.Site})
	for i := before; i < len(d.problems); i++ {
		d.problems[i].Line, d.problems[i].Message = input.FirstLine, "on its page, "+d.problems[i].Message
	}
	return body
}

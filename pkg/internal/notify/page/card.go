package page

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// cards returns the announcements that would be sent, and no others.
func (w *writer) cards(a preview.Article) node {
	cards := el("aside.cards").set("id", "announcements").set("aria-label", "Announcements")
	for _, c := range a.Copies {
		if c.Action == plan.Announce {
			cards.add(w.card(c))
		}
	}
	for _, d := range a.Drafts {
		cards.add(el("section.card", el("header", say("b", d.Channel), link(d.ShareURL, "Post it yourself")), announcementText(d.Text), cuts(d.Cuts)))
	}
	return cards
}

// card is an announcement, with its length as the platform counts it.
func (w *writer) card(c preview.Copy) node {
	p, length, limit := c.Post, c.Length(), c.Platform.Announcements.Measure.Limit
	card := el("section.card",
		el("header", say("b", c.Label()), say("span.length", fmt.Sprintf("%d / %d", length, limit))),
		el("meter").set("value", strconv.Itoa(length)).set("max", strconv.Itoa(limit)).set("aria-hidden", "true"),
		announcementText(p.Body))
	if address, err := url.Parse(p.Link); err == nil && p.Link != "" {
		cover := w.imageSource(p.Cover, nil)
		if len(p.Images) > 0 {
			cover = w.localImage(p.Images[0].Path)
		}
		card.add(el("div.link", picture("img", cover), el("p", say("b", p.Title), say("span", address.Host))))
	}
	return card.add(cuts(c.Cuts))
}

// announcementText marks what the platform would make clickable.
func announcementText(body string) node {
	paragraph, copied := el("p.text"), 0
	for _, span := range richtext.Scan(body) {
		mark := say("mark", span.Text)
		if span.Kind == richtext.Link && article.IsWebURL(span.Text) {
			mark = link(span.Text, span.Text)
		}
		paragraph.add(text(body[copied:span.Start]), mark)
		copied = span.End
	}
	return paragraph.add(text(body[copied:])).set("dir", direction(paragraph))
}

// cuts shows what a text has lost to its limit.
func cuts(all []compose.Cut) node {
	if len(all) == 0 {
		return node{}
	}
	note := el("div.cuts", say("b", "Cut to fit"))
	for _, cut := range all {
		note.add(el("p", text("From the "+cut.Part+": "), say("del", cut.Lost).set("dir", "auto")))
	}
	return note
}

package page

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strconv"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// cards returns the announcements that would be sent, and no others.
func (w *writer) cards(a preview.Article) node {
	cards := el("aside.cards").set("id", "announcements").set("aria-label", "Announcements")
	for _, c := range a.Copies {
		if c.Speaks() {
			cards.add(w.card(c, a.Teaser))
		}
	}
	for _, d := range a.Drafts {
		cards.add(el("section.card", el("header", say("b", d.Channel), link(d.ShareURL, "Post it yourself")), announcementText(d.Text, richtext.Scan(d.Text)), cuts(d.Cuts)))
	}
	return cards
}

// card is an announcement and its replies, each with its length as the platform counts it.
func (w *writer) card(c preview.Copy, page post.Teaser) node {
	takes, card := c.Platform.Announcements, el("section.card")
	for i, part := range c.Parts {
		shown, length, limit := takes.Shown(part.Post, w.files), c.Length(part), takes.Measure.Limit
		into, heading := card, say("b", c.Label())
		if i > 0 {
			into, heading = el("div.reply"), say("span", c.PartName(i))
			card.add(into)
		}
		into.add(
			el("header", heading, say("span.length", fmt.Sprintf("%d / %d", length, limit))),
			el("meter").set("value", strconv.Itoa(length)).set("max", strconv.Itoa(limit)).set("aria-hidden", "true"))
		if part.Warning != "" {
			into.add(el("p.caution", say("b", "Content warning"), say("span", part.Warning).set("dir", "auto")))
		}
		into.add(announcementText(shown.Text, shown.Spans), w.attached(shown.Pictures), w.linkCard(shown.Card, page), cuts(part.Cuts))
	}
	return card
}

// linkCard draws a card as it is sent or, if the platform makes it, as the article's page would have it.
func (w *writer) linkCard(card platform.Card, page post.Teaser) node {
	address, err := url.Parse(card.URL)
	if err != nil || card.URL == "" {
		return node{}
	}
	image, note := w.imageSource(card.PictureURL, nil), ""
	switch {
	case !card.Sent:
		note = "The platform makes this card from the page."
		if match.Address(card.URL) == match.Address(page.Link) {
			card.Title, card.Description = page.Title, page.Description
			image = cmp.Or(w.localImage(page.CoverPath), w.imageSource(page.CoverURL, nil))
		}
	case card.NoPicture != nil:
		note = "It has no picture: " + card.NoPicture.Error() + "."
	case card.Picture != nil:
		image = w.keepImage(card.Picture, "."+path.Base(card.PictureType))
	}
	words := el("p", say("b", card.Title), say("span.about", card.Description), say("span", address.Host))
	return el("div", el("div.link", picture("img", image), words), say("p.note", note))
}

// announcementText marks what the platform would make clickable.
func announcementText(body string, spans []richtext.Span) node {
	paragraph, copied := el("p.text"), 0
	for _, span := range spans {
		mark := say("mark", span.Text)
		if span.Kind == richtext.Link && article.IsWebURL(span.Text) {
			mark = link(span.Text, body[span.Start:span.End])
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

package page

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// row is an article's line in the list.
func row(a preview.Article) node {
	facts := el("span.facts", badge(a.Action()))
	if !a.Date.IsZero() {
		facts.add(say("span", a.Date.Format(time.DateOnly)))
	}
	facts.add(say("span.error", a.Count(post.Error)), say("span.warning", a.Count(post.Warning)))
	return el("a", say("strong", cmp.Or(a.Title, a.Path)).set("dir", "auto"), facts)
}

func (w *writer) article(a preview.Article, id string) node {
	outcomes := el("ul.outcomes")
	for _, o := range a.Outcomes() {
		outcomes.add(el("li", badge(o.Action), say("b", o.Audience()), say("span", o.Why)))
	}
	problems := el("ul.problems")
	for _, p := range a.Problems {
		problems.add(el("li."+string(p.Severity), say("b", fmt.Sprintf("%s, line %d", p.Severity, p.Line)), message(p.Message)))
	}
	tabs, cards := el("div.tabs"), el("aside.cards").set("aria-label", "Announcements")
	for _, c := range a.Copies {
		if c.Platform.Announces() {
			cards.add(w.card(c))
			continue
		}
		tab := id + "-" + c.Account
		radio := el("input").set("type", "radio").set("name", id).set("id", tab)
		if tabs.FirstChild == nil {
			radio.set("checked", "")
		}
		tabs.add(radio, say("label", c.Label()).set("for", tab), w.panel(c, tab+"."))
	}
	for _, d := range a.Drafts {
		cards.add(el("section.card", el("header", say("b", d.Channel), link(d.ShareURL, "Post it yourself")), announcementText(d.Text)))
	}
	return el("article", el("header", say("h1", a.Path), outcomes, problems), el("div.copies", tabs, cards)).set("id", id)
}

// message sets what stands between backticks as code.
func message(words string) node {
	parts := strings.Split(" "+words, "`")
	if len(parts)%2 == 0 {
		return say("span", " "+words)
	}
	line := el("span")
	for i, part := range parts {
		if i%2 == 0 {
			line.add(text(part))
		} else {
			line.add(say("code", part))
		}
	}
	return line
}

// panel is an article as one platform would show it.
func (w *writer) panel(c preview.Copy, prefix string) node {
	p := c.Post
	tags := el("p.tags")
	for _, tag := range p.Tags {
		tags.add(say("span", "#"+tag))
	}
	fields := el("dl")
	for _, field := range c.Fields() {
		fields.add(say("dt", field.Name), say("dd", field.Value))
	}
	content := el("div.post", say("h2", p.Title), say("p.subtitle", p.Subtitle), tags, w.body(p, c.Platform.Articles, prefix))
	return el("section.panel."+c.Platform.Name,
		picture("img.cover", w.imageSource(p.Cover, p.Images)),
		content.set("dir", "auto").set("lang", p.Language),
		el("details.sent", say("summary", "What is sent"), fields, say("pre", p.Body)))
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
	return card
}

// announcementText marks what the platform would make clickable.
func announcementText(body string) node {
	paragraph, copied := el("p.text").set("dir", "auto"), 0
	for _, span := range richtext.Scan(body) {
		mark := say("mark", span.Text)
		if span.Kind == richtext.Link && article.IsWebURL(span.Text) {
			mark = link(span.Text, span.Text)
		}
		paragraph.add(text(body[copied:span.Start]), mark)
		copied = span.End
	}
	return paragraph.add(text(body[copied:]))
}

func badge(action plan.Action) node { return say("span.badge."+action.String(), action.String()) }

func link(address, words string) node { return say("a", words).set("href", address) }

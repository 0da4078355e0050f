package page

import (
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/preview"
)

// neighbours is how many articles are listed beside one. With all of them, the
// pages would grow with the square of the blog.
const neighbours = 11

// articlePage returns the body of the page for articles[i].
func (w *writer) articlePage(articles []preview.Article, i int) []node {
	links := []node{link(Index+"#articles", "All articles"), link(Index, "Problems")}
	if i > 0 {
		links = append(links, link(pageName(articles[i-1]), "Previous"))
	}
	if i+1 < len(articles) {
		links = append(links, link(pageName(articles[i+1]), "Next"))
	}
	first := max(min(i-neighbours/2, len(articles)-neighbours), 0)
	near := articles[first:min(first+neighbours, len(articles))]
	caption := fmt.Sprintf("Article %d of %d", i+1, len(articles))
	return frame("Skip to the article", links, w.article(articles[i]), list(caption, near, articles[i].Name()))
}

func (w *writer) article(a preview.Article) node {
	outcomes := el("ul.outcomes")
	for _, o := range a.Outcomes() {
		outcomes.add(el("li", badge(o.Action), say("b", o.Audience()), say("span", o.Why)))
	}
	header := el("header", say("h1.path", a.Name()), outcomes, sequels(a), problems(a))
	if a.Note {
		header.add(say("p.note", "This is a note: its text goes to the social accounts alone."))
	}
	tabs, cards := el("div.tabs"), w.cards(a)
	for _, c := range a.Copies {
		if c.Platform.Announces() {
			continue
		}
		tab := "tab-" + c.Account
		radio := el("input").set("type", "radio").set("name", "tab").set("id", tab)
		if tabs.FirstChild == nil {
			radio.set("checked", "")
		}
		tabs.add(radio, say("label", c.Label()).set("for", tab), w.panel(c, c.Account+"."))
	}
	if tabs.FirstChild != nil && cards.FirstChild != nil {
		header.add(el("p.jump", link("#"+cards.get("id"), "Go to the announcements")))
	}
	return el("article", header, el("div.copies", tabs, cards))
}

// sequels lists the posts that are to be taken back, restored or corrected, and the dates of reshares.
func sequels(a preview.Article) node {
	list := el("ul.sequels")
	var dates []string
	accounts := map[string][]string{}
	for _, c := range a.Copies {
		for _, change := range c.Changes {
			list.add(el("li."+change.Action.String(), say("b", c.Label()), say("span", c.Explain(change))))
		}
		for _, reshare := range c.Reshares {
			date := reshare.String()
			if accounts[date] = append(accounts[date], c.Label()); len(accounts[date]) == 1 {
				dates = append(dates, date)
			}
		}
	}
	for _, date := range dates {
		list.add(el("li", say("b", strings.Join(accounts[date], ", ")), say("span", date)))
	}
	return list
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
	body := say("p.text", p.Body) // A record's is plain text.
	if c.Platform.TakesCopies() {
		body = w.body(p, c.Platform.Articles, prefix)
	}
	content := el("div.post", say("h2", p.Title), say("p.subtitle", p.Subtitle), tags, body)
	return el("section.panel."+c.Platform.Name,
		picture("img.cover", w.imageSource(p.Cover, p.Images)),
		content.set("dir", direction(content)).set("lang", p.Language),
		el("details.sent", say("summary", "What is sent"), fields, say("pre", p.Body)))
}

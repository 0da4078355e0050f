package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// ranked returns the articles by action, and then those with problems first.
func ranked(p preview.Preview) []preview.Article {
	articles := p.Shown()
	slices.SortStableFunc(articles, func(a, b preview.Article) int {
		return cmp.Or(cmp.Compare(a.Action(), b.Action()), cmp.Compare(gravity(b), gravity(a)))
	})
	return articles
}

func gravity(a preview.Article) int {
	if a.Count(post.Error) != "" {
		return 2
	}
	return min(len(a.Problems), 1)
}

// frame returns a page's body. The content comes before the list, which only a
// wide screen shows beside it.
func frame(skip string, links []node, content, list node) []node {
	return []node{
		say("a.skip", skip).set("href", "#content"),
		el("header.bar", el("p.brand", text("omni-publish "), say("span", "preview")), el("p.links", links...)),
		el("main", content).set("id", "content").set("tabindex", "-1"),
		list,
	}
}

// overview returns the body of Index.
func overview(p preview.Preview, articles []preview.Article) []node {
	header := el("header", say("h1", p.Tally()))
	for _, note := range p.Notes() {
		header.add(say("p.note", note))
	}
	idle := slices.IndexFunc(articles, func(a preview.Article) bool { return a.Action() == plan.Leave })
	if idle < 0 {
		idle = len(articles)
	}
	content := el("div.overview", header,
		problemList("that would go out", articles[:idle]),
		problemList("that are left alone", articles[idle:]))
	return frame("Skip to the problems", []node{link("#articles", "All articles")}, content, list("Articles", articles, ""))
}

// problemList has every problem of some articles, which are those that the clause describes.
func problemList(clause string, articles []preview.Article) node {
	if len(articles) == 0 {
		return node{}
	}
	var entries []node
	count := 0
	for _, a := range articles {
		if count += len(a.Problems); len(a.Problems) > 0 {
			title := el("a", say("h2", name(a))).set("href", pageName(a)).set("dir", "auto")
			entries = append(entries, el("li", title, el("p.facts", badge(a.Action()), say("span.path", a.Name())), problems(a)))
		}
	}
	heading := phrase.Count(count, "problem")
	if count == 0 {
		heading = "No problems"
	}
	return el("section", say("h1", heading+" in the articles "+clause), el("ol", entries...))
}

func problems(a preview.Article) node {
	list := el("ul.problems")
	for _, p := range a.Problems {
		list.add(el("li."+string(p.Severity), say("b", fmt.Sprintf("%s, line %d", p.Severity, p.Line)), message(p.Message)))
	}
	return list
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

// list links to articles, and marks the one whose path is current.
func list(caption string, articles []preview.Article, current string) node {
	rows := el("ol")
	for _, a := range articles {
		facts := el("span.facts", badge(a.Action()))
		if !a.Date.IsZero() {
			facts.add(say("span", a.Date.Format(time.DateOnly)))
		}
		facts.add(say("span.error", a.Count(post.Error)), say("span.warning", a.Count(post.Warning)))
		row := el("a", say("strong", name(a)).set("dir", "auto"), facts).set("href", pageName(a))
		if a.Name() == current {
			row.set("aria-current", "page")
		}
		rows.add(el("li", row))
	}
	return el("nav", say("p", caption), rows).set("id", "articles").set("aria-label", "Articles")
}

func name(a preview.Article) string { return cmp.Or(a.Title, a.Name()) }

func badge(action plan.Action) node { return say("span.badge."+action.String(), action.String()) }

func link(address, words string) node { return say("a", words).set("href", address) }

package mastodon

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

type status struct {
	ID, URL, URI, Content string
	// Text is what was sent, on the servers that list it.
	Text      string
	CreatedAt time.Time `json:"created_at"`
	Reblog    *struct{}
	Mentions  []mention
	Parent    string `json:"in_reply_to_id"`
	Warning   string `json:"spoiler_text"`
	// An edit has to repeat these, and a reply the visibility.
	Visibility, Language string
	Sensitive            bool
	Media                []struct{ ID string } `json:"media_attachments"`
	Poll                 *poll
}

type poll struct {
	ExpiresAt time.Time `json:"expires_at"`
	Multiple  bool
	Options   []struct {
		Title string
		// Votes is null while the totals are hidden.
		Votes *int `json:"votes_count"`
	}
}

type mention struct{ URL, Acct string }

func (s status) remote() platform.Remote {
	return platform.Remote{ID: lastingID(s.ID), URL: cmp.Or(s.URL, s.URI)}
}

// An id of snac's is the time of the last edit and then a hash, by which alone it finds the status.
var snacID = regexp.MustCompile(`^\d{10}([0-9a-f]{32})$`)

func lastingID(id string) string { return snacID.ReplaceAllString(id, "0000000000$1") }

// existing reads the links, and the text unless it is given, out of the status's HTML.
func (s status) existing() platform.Existing {
	e := platform.Existing{Remote: s.remote(), Parent: lastingID(s.Parent), Published: s.CreatedAt}
	e.Post.Warning = s.Warning
	var text strings.Builder
	var walk func(n *html.Node, inAnchor bool)
	walk = func(n *html.Node, inAnchor bool) {
		switch {
		case n.Type == html.TextNode:
			text.WriteString(n.Data)
			if !inAnchor { // An address with an unknown domain is left as text.
				e.Links = append(e.Links, richtext.Links(n.Data)...)
			}
		case n.DataAtom == atom.Br:
			text.WriteString("\n")
		case n.DataAtom == atom.P:
			text.WriteString("\n\n")
		case n.DataAtom == atom.A:
			href, class := markdown.Attribute(n, "href"), markdown.Attribute(n, "class")
			if i := slices.IndexFunc(s.Mentions, func(m mention) bool { return m.URL == href }); i >= 0 && strings.Contains(class, "mention") {
				text.WriteString("@" + s.Mentions[i].Acct)
				return
			}
			if !strings.Contains(class, "mention") && !strings.Contains(class, "hashtag") {
				e.Links = append(e.Links, href)
			}
		}
		for child := range n.ChildNodes() {
			walk(child, inAnchor || n.DataAtom == atom.A)
		}
	}
	if root, err := html.Parse(strings.NewReader(s.Content)); err == nil {
		walk(root, false)
	}
	e.Post.Body = strings.TrimSpace(cmp.Or(s.Text, text.String()))
	return e
}

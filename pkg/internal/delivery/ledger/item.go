package ledger

import (
	"cmp"
	"strings"
	"time"
)

// Kind says where an item came from.
type Kind string

// The kinds of item.
const (
	Article Kind = "article"
	Release Kind = "release"
	Text    Kind = "text"    // the text setting
	Line    Kind = "line"    // a line of the queue file
	Reply   Kind = "reply"   // a later part of a thread
	Reshare Kind = "reshare" // another announcement, on a date of its own
)

// An Item is something to post. It has one Job for each account.
type Item struct {
	// ID is made from the item's first name, and outlives renames.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Source is an article's path, a release's tag, a text's key, or else a label. It is
	// empty once the item has been merged into another.
	Source string `json:"source"`
	// Parent is what a reply answers, or a reshare repeats. Next and Reshares lead back.
	Parent   string   `json:"parent,omitempty"`
	Next     string   `json:"next,omitempty"`
	Reshares []string `json:"reshares,omitempty"`
	// Title is, for a text or a line, the whole text.
	Title string `json:"title,omitempty"`
	// Digest identifies the file less our key, and BodyHash its body alone.
	Digest   string `json:"digest,omitempty"`
	BodyHash string `json:"body_hash,omitempty"`
	// Sketch stands for an article's words. Format 1 had none.
	Sketch string `json:"sketch,omitempty"`
	// Opening is how a note begins. It may have too few words for a sketch.
	Opening string `json:"opening,omitempty"`
	// Seen is when it was first seen. Date is the author's date or else, for
	// an article, when it was first seen out of draft; a line is due then.
	Seen time.Time `json:"seen"`
	Date time.Time `json:"date,omitzero"`
	// Revealed is when an article that had been a draft, or dated later, was brought out.
	Revealed time.Time `json:"revealed,omitzero"`
	// BacklogOn names the accounts at whose first run it was already out.
	BacklogOn []string `json:"backlog_on,omitempty"`
	// Gone reports that its file or line has left the branch.
	Gone bool `json:"gone,omitzero"`
	// Resembles names the items that it may be a copy of. Distinct reports that a
	// person has said that it is none.
	Resembles []string `json:"resembles,omitempty"`
	Distinct  bool     `json:"distinct,omitzero"`
	// Displaced reports that a person has let a file go out that resembles this article.
	// It is not announced until a plan has found it among the articles again.
	Displaced bool `json:"displaced,omitzero"`
	// Unreadable says why the file cannot be read.
	Unreadable string `json:"unreadable,omitempty"`
	// Warned identifies the warnings that have been given about a line, or about an article's retraction.
	Warned string `json:"warned,omitempty"`
	// Page is what its site has shown of an article.
	Page Page `json:"page,omitzero"`
	// Written identifies what was last written back to its file.
	Written string `json:"written,omitempty"`
	// Named has, by account, the posts that its file named before they were recorded, where nothing
	// can be read. It is for runs that do not have the file.
	Named map[string]string `json:"named,omitempty"`
	// Notes is a release's Markdown, which is in no file.
	Notes string `json:"notes,omitempty"`

	Announcement Announcement `json:"announcement,omitzero"`
	// Announced reports that its one round of announcements has been queued, or forgone.
	Announced bool `json:"announced,omitzero"`
	// Ahead says whether that round may come before an article's first copy. Empty is no.
	Ahead Ahead `json:"ahead,omitempty"`
	// FirstURL is the address of its first published copy.
	FirstURL string `json:"first_url,omitempty"`
	// DraftsDue reports that its drafts for manual channels have yet to be shown.
	DraftsDue bool `json:"drafts_due,omitzero"`

	Extra Extra `json:",embed"`
}

// Ahead is on what terms an article that has its own address is announced without a copy.
type Ahead string

// The terms. OnceLooked is for one that may well have been published before: each
// article account has to have been searched for it.
const (
	Regardless Ahead = "regardless"
	OnceLooked Ahead = "once_looked"
)

// An Announcement is all that it takes to announce an item, so that a run which
// does not know the site's settings can send it.
type Announcement struct {
	Teaser Teaser `json:",embed"`
	// Audience maps each account that is to announce it to the author's text for that account, if any.
	Audience map[string]string `json:"audience,omitempty"`
	// Own has a teaser for each of those accounts that the author gives fields of its own.
	Own map[string]Teaser `json:"own,omitempty"`
	// Manual reports that drafts for manual channels are wanted.
	Manual bool `json:"manual,omitzero"`

	Extra Extra `json:",embed"`
}

// A Teaser is the stored form of post.Teaser.
type Teaser struct {
	Title       string    `json:"title,omitempty"`
	Description string    `json:"description,omitempty"`
	Link        string    `json:"link,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	Language    string    `json:"language,omitempty"`
	CoverPath   string    `json:"cover_path,omitempty"`
	CoverURL    string    `json:"cover_url,omitempty"`
	Text        string    `json:"text,omitempty"`
	Verbatim    bool      `json:"verbatim,omitzero"`
	Part        int       `json:"part,omitzero"`
	Pictures    []Picture `json:"pictures,omitempty"`
	Warning     string    `json:"warning,omitempty"`
	Tag         string    `json:"tag,omitempty"`
	Changes     string    `json:"changes,omitempty"`
	Fault       string    `json:"fault,omitempty"`
	// Written identifies the words that Text was made from, if it is not as they were typed.
	Written string `json:"written,omitempty"`
	// Rest identifies the replies that follow it.
	Rest string `json:"rest,omitempty"`
}

// A Picture is the stored form of post.Picture.
type Picture struct {
	Path string `json:"path,omitempty"`
	URL  string `json:"url,omitempty"`
	Alt  string `json:"alt,omitempty"`
}

// Wanted reports whether anyone is to get the announcement.
func (a Announcement) Wanted() bool { return len(a.Audience) > 0 || a.Manual }

// Includes reports whether the account is in the audience.
func (a Announcement) Includes(account string) bool {
	_, ok := a.Audience[account]
	return ok
}

// postponed reports a teaser that has lost its audience, as when its article is
// withdrawn. Should a request that was under way publish that, it is not announced yet.
func (a Announcement) postponed() bool { return a.Teaser.Title != "" && !a.Wanted() }

// SetAnnouncement replaces the announcement. It takes the form in which it will be
// read back, so that setting it again is no change.
func (i *Item) SetAnnouncement(a Announcement) {
	if len(a.Teaser.Tags) == 0 {
		a.Teaser.Tags = nil
	}
	if len(a.Audience) == 0 {
		a.Audience = nil
	}
	if len(a.Own) == 0 {
		a.Own = nil
	}
	a.Extra = i.Announcement.Extra
	i.Announcement = a
}

// TeaserFor returns the material for account's announcement.
func (i Item) TeaserFor(account string) Teaser {
	teaser, own := i.Announcement.Own[account]
	if !own {
		teaser = i.Announcement.Teaser
	}
	teaser.Text = cmp.Or(i.Announcement.Audience[account], teaser.Text)
	teaser.Link = cmp.Or(teaser.Link, i.FirstURL)
	return teaser
}

// Timed reports an item that is due at its Date, and not before.
func (i Item) Timed() bool { return (i.Kind == Line || i.Kind == Reshare) && !i.Date.IsZero() }

// Label is what a person knows the item by.
func (i Item) Label() string {
	if i.Kind == Article || i.Kind == Release || i.Title == "" {
		return cmp.Or(i.Source, i.ID)
	}
	words := []rune(strings.Join(strings.Fields(i.Title), " "))
	if len(words) > maxLabel {
		words = append(words[:maxLabel], '…')
	}
	return "“" + string(words) + "”"
}

const maxLabel = 50

// Automatic reports whether posting the item counts against the daily limit.
func (i Item) Automatic() bool { return i.Kind == Article || i.Kind == Release || i.Kind == Reshare }

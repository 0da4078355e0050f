package ledger

import "time"

// A Page is what the author's site has shown of an article, so that it is asked once.
type Page struct {
	// Basis identifies what the address depends on. Once that changes, the site is asked again.
	Basis string `json:"basis,omitempty"`
	// URL and Canonical are empty where the site agrees with the prediction, or could not say.
	URL       string `json:"url,omitempty"`
	Canonical string `json:"canonical,omitempty"`
	// Unsure reports that it gave no page, so it is asked again when the address is next used.
	Unsure bool `json:"unsure,omitzero"`
	// Quiet reports that they were found without the author changing the article, so they edit no post.
	Quiet bool `json:"quiet,omitzero"`
	// Images has the true address of each image that the site lacks where it was predicted.
	Images map[string]string `json:"images,omitempty"`
	// Recheck is when to ask once more, since a deploy may still have been on its way.
	Recheck time.Time `json:"recheck,omitzero"`
	// Awaited is since when the article has waited for a deploy.
	Awaited time.Time `json:"awaited,omitzero"`
	// Read is set if the body has been taken from the page.
	Read Reading `json:"read,omitzero"`

	Extra Extra `json:",embed"`
}

// A Reading is a page beside the source that it was built from. It tells whether a later edit has been deployed.
type Reading struct {
	// Source identifies the file's body, less what no page shows, and Text the body that the page gave, if it was up.
	Source string `json:"source"`
	Text   string `json:"text,omitempty"`
	// Unseen counts the source's runs of words that the page did not show.
	Unseen int `json:"unseen,omitzero"`

	Extra Extra `json:",embed"`
}

// DeployWindow is for how long a missing page is put down to a deploy.
const DeployWindow = time.Hour

// Deploying reports that the article waits for its site, and has not yet done so for long.
func (p Page) Deploying(now time.Time) bool { return now.Sub(p.Awaited) < DeployWindow }

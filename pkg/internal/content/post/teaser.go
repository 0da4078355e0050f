package post

// A Teaser is the material for an announcement, before it is fitted to a
// platform. The ledger keeps it while the announcement waits.
type Teaser struct {
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Link        string   `json:"link,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Language    string   `json:"language,omitempty"`
	// Cover is the card's picture: a file in the repository, an address, or both.
	CoverPath string `json:"cover_path,omitempty"`
	CoverURL  string `json:"cover_url,omitempty"`
	// Text is the author's own wording. It takes the template's place.
	Text string `json:"text,omitempty"`
	// Verbatim marks a free-standing post: Text goes out as typed or not at all.
	Verbatim bool `json:"verbatim,omitempty"`
}

// A Measure is a platform's way of counting an announcement's length.
type Measure struct {
	Limit int
	Count func(text string) int
	// MaxBytes is a second limit, on the UTF-8 text. Zero means none.
	MaxBytes int
	// MaxHashtags is how many hashtags an announcement may carry.
	MaxHashtags int
}

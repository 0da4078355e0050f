package platform

import "github.com/org/omni-publish/pkg/internal/content/post"

// A LastWrite gives the client that embeds it a Reader's Saved.
type LastWrite struct{ post *post.Post }

// KeepSaved notes the post as the answer to a write showed it; nil if it did not.
func (w *LastWrite) KeepSaved(p *post.Post) { w.post = p }

// Saved returns what was last kept, once.
func (w *LastWrite) Saved() (p *post.Post) {
	p, w.post = w.post, nil
	return p
}

// WithoutBodies makes whole articles and their error into the answer to Client.List.
func WithoutBodies(all []Existing, err error) ([]Existing, error) {
	for i := range all {
		if all[i].Attempt == "" {
			all[i].Post.Body = ""
		}
	}
	return all, err
}

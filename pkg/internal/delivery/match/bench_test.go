package match_test

import (
	"fmt"
	"testing"

	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/dev/prose"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// BenchmarkAnnouncements looks for announcements on an account that has as many posts, each a little reworded.
func BenchmarkAnnouncements(b *testing.B) {
	for _, size := range []int{400, 4000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			clues, posts := make([]match.Clues, size), make([]platform.Existing, size)
			for i := range size {
				text := prose.Text(fmt.Sprint(i), 30)
				clues[i] = match.Clues{Text: text, MayBeOld: true}
				posts[i].ID, posts[i].Post.Body = fmt.Sprint(i), "Well, "+text
			}
			for b.Loop() {
				for i, m := range match.All(clues, posts, nil) {
					if m.Lookalike == "" {
						b.Fatalf("post %d is not found", i)
					}
				}
			}
		})
	}
}

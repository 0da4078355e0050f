package article

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// Platforms are those whose names and keys are read. Their keys are folded here,
// so that it is not done again for each article.
type Platforms struct {
	platform.List
	tools []toolKeys
}

// toolKeys are a profile's Tools, folded.
type toolKeys struct {
	*platform.Profile
	posts      []postKey
	slugBeside []string
	sync       string
}

type postKey struct {
	platform.Key
	folded string
}

// PlatformsOf prepares a list for Parse.
func PlatformsOf(list platform.List) Platforms {
	prepared := Platforms{List: list}
	for _, p := range list {
		t, keys := toolKeys{Profile: p, sync: tree.Fold(p.Tools.SyncKey)}, p.Tools.Keys
		if p.TakesArticles() {
			keys = append(slices.Clip(keys), platform.Key{Name: p.IDKey()}, platform.Key{Name: p.Name + "_url"})
		}
		for _, key := range keys {
			t.posts = append(t.posts, postKey{key, tree.Fold(key.Name)})
		}
		for _, key := range p.Tools.SlugBeside {
			t.slugBeside = append(t.slugBeside, tree.Fold(key))
		}
		prepared.tools = append(prepared.tools, t)
	}
	return prepared
}

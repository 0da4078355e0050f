package wordpress_test

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/judge"
	"github.com/org/omni-publish/pkg/internal/platform/wordpress"
)

// live is an Author's account, whose HTML WordPress filters.
func live(t *testing.T) judge.Live {
	return judge.Live{Profile: wordpress.Profile, Server: wordpress.RealServer(t), Content: ".entry-content"}
}

func TestWordPressKeepsRealArticles(t *testing.T)     { live(t).RealArticles(t) }
func TestWordPressKeepsAnAwkwardArticle(t *testing.T) { live(t).AwkwardArticle(t) }

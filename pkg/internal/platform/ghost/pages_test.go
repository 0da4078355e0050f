package ghost_test

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/judge"
	"github.com/org/omni-publish/pkg/internal/platform/ghost"
)

func live(t *testing.T) judge.Live {
	return judge.Live{Profile: ghost.Profile, Server: ghost.RealServer(t), Content: ".gh-content"}
}

func TestRealPageOfAnAwkwardArticle(t *testing.T) { live(t).AwkwardArticle(t) }
func TestRealPagesOfRealArticles(t *testing.T)    { live(t).RealArticles(t) }

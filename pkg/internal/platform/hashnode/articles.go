package hashnode

import "github.com/org/omni-publish/pkg/internal/platform"

var articles = &platform.Articles{}

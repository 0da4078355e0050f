package wordpress

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
)

// Outside an HTML block a line break becomes a <br>, and shortcodes run even in code.
var ownFlavor = htmlbody.Flavor(htmlbody.Rules{
	Open:  "<!-- wp:html -->",
	Close: "<!-- /wp:html -->",
	Guard: strings.NewReplacer("[", "&#091;").Replace,
})

package ghost

import "github.com/org/omni-publish/pkg/internal/content/htmlbody"

// ownFlavor puts the body in an HTML card. Outside one, Ghost drops what its editor has no node for.
var ownFlavor = htmlbody.Flavor(htmlbody.Rules{Open: "<!--kg-card-begin: html-->", Close: "<!--kg-card-end: html-->"})

package page

import (
	"cmp"
	"path"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// attached draws an announcement's pictures, each with its alt text and what the platform would say to it.
func (w *writer) attached(pictures []platform.ShownPicture) node {
	if len(pictures) == 0 {
		return node{}
	}
	all := el("div.attached")
	for _, p := range pictures {
		source := w.imageSource(p.URL, nil)
		if p.Data != nil {
			source = w.keepImage(p.Data, "."+path.Base(p.Type))
		}
		figure := el("figure", picture("img", source), say("figcaption.note", cmp.Or(p.Alt, "It has no alt text.")).set("dir", "auto"))
		if p.Refusal != nil {
			figure.add(say("p.note", "It cannot be posted: "+p.Refusal.Error()+"."))
		} else if p.Warning != "" {
			figure.add(say("p.note", "Take care: "+p.Warning+"."))
		}
		all.add(figure)
	}
	return all
}

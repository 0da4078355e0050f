package fakethreads

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// pictures returns what a container of any type is to show. The files are not fetched.
func (s *Server) pictures(c call) (pictures []standin.Picture, refusal standin.Answer, ok bool) {
	switch c.params.Get("media_type") {
	case "TEXT":
		return nil, refusal, true
	case "IMAGE":
		return s.image(c.params)
	case "CAROUSEL":
		children := strings.Split(c.params.Get("children"), ",")
		if len(children) < 2 || len(children) > 20 {
			return nil, refuse(100, 0, "A carousel has from 2 to 20 children"), false
		}
		for _, id := range children {
			child := s.findContainer(id, c.user)
			if child == nil || !child.item || s.status(child) != "FINISHED" {
				return nil, refuse(100, 4279004, "Invalid carousel children"), false
			}
			pictures = append(pictures, child.pictures...)
		}
		return pictures, refusal, true
	}
	return nil, refuse(100, 0, "Param media_type must be one of TEXT, IMAGE, CAROUSEL"), false
}

func (s *Server) image(params url.Values) (pictures []standin.Picture, refusal standin.Answer, ok bool) {
	picture := standin.Picture{URL: params.Get("image_url"), Alt: params.Get("alt_text")}
	switch {
	case !standin.IsWebURL(picture.URL):
		return nil, refuse(100, 0, "Param image_url is not a valid URL"), false
	case utf8.RuneCountInString(picture.Alt) > 1000:
		return nil, refuse(100, 0, "Param alt_text must be at most 1000 characters long."), false
	case s.Switches.CannotFetch:
		return nil, refuse(9004, 2207052, "The media could not be fetched from this URI"), false
	}
	return []standin.Picture{picture}, refusal, true
}

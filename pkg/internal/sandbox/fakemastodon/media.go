package fakemastodon

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	_ "image/gif"  // for image.DecodeConfig
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"  // for image.DecodeConfig
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	_ "golang.org/x/image/webp" // for image.DecodeConfig

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	maxMedia  = 4
	maxPixels = 33_177_600
	maxAlt    = 1500
)

// An attachment is an upload. It serves one status, and is swept away after a day without one.
type attachment struct {
	standin.Picture
	id             string
	owner          *user
	status         *status
	created, ready time.Time
}

type attachmentJSON struct {
	ID          string  `json:"id"`
	Type        string  `json:"type"`
	URL         *string `json:"url"`
	Description *string `json:"description"`
}

func (s *Server) attachmentJSON(m *attachment) attachmentJSON {
	out := attachmentJSON{ID: m.id, Type: "image", Description: standin.Nullable(m.Alt)}
	if !m.ready.After(s.Now) {
		out.URL = new(s.Subdomain("files") + "/media_attachments/" + m.id)
	}
	return out
}

// readUpload returns the form's file, with the type that it is said to have.
func readUpload(r *standin.Request) (p standin.Picture, mediaType string) {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	form := multipart.NewReader(bytes.NewReader(r.Body), params["boundary"])
	for part, err := form.NextPart(); err == nil; part, err = form.NextPart() {
		switch data, _ := io.ReadAll(part); part.FormName() {
		case "file":
			p.Data, mediaType = data, part.Header.Get("Content-Type")
		case "description":
			p.Alt = string(data)
		}
	}
	return p, mediaType
}

func (s *Server) upload(r *standin.Request, u *user) standin.Answer {
	if left, wait := s.Take(standin.Limit{Most: 30, Per: 30 * time.Minute}, "media "+u.Name, 1); left < 0 {
		return s.fail(http.StatusTooManyRequests, wait)
	}
	p, mediaType := readUpload(r)
	switch config, format, err := image.DecodeConfig(bytes.NewReader(p.Data)); {
	case err != nil || mediaType != "image/"+format:
		return refuse(http.StatusUnprocessableEntity, "Validation failed: File content type is invalid")
	case len(p.Data) >= s.maxBytes():
		return refuse(http.StatusUnprocessableEntity, "Validation failed: File file size must be less than the limit")
	case config.Width*config.Height > maxPixels:
		return refuse(http.StatusUnprocessableEntity, fmt.Sprintf("%dx%d images are not supported", config.Width, config.Height))
	case utf8.RuneCountInString(p.Alt) > maxAlt && s.Switches.Software != Snac:
		return refuse(http.StatusUnprocessableEntity, fmt.Sprintf("Validation failed: Description is too long (maximum is %d characters)", maxAlt))
	}
	m := &attachment{Picture: p, id: strconv.FormatInt(s.newID(s.Now), 10), owner: u, created: s.Now, ready: s.Now.Add(s.Switches.Processing)}
	s.media = append(s.media, m)
	return s.progress(m, http.StatusAccepted)
}

func (s *Server) showMedia(r *standin.Request, u *user) standin.Answer {
	if m := s.attachment(r.Args[0], u, nil); m != nil {
		return s.progress(m, http.StatusPartialContent)
	}
	return s.fail(http.StatusNotFound, 0)
}

func (s *Server) progress(m *attachment, unfinished int) standin.Answer {
	if m.ready.After(s.Now) {
		return standin.JSON(unfinished, s.attachmentJSON(m))
	}
	return standin.OK(s.attachmentJSON(m))
}

// attachment returns the user's upload if it is free, or is already st's.
func (s *Server) attachment(id string, u *user, st *status) *attachment {
	return standin.Find(s.media, func(m *attachment) bool {
		return m.id == id && m.owner == u && (m.status == nil && s.Now.Sub(m.created) < 24*time.Hour || m.status != nil && m.status == st)
	})
}

// attachments returns the uploads that a request names for st, or what is wrong with them.
func (s *Server) attachments(in url.Values, st *status) (media []*attachment, problem string) {
	ids := slices.Clone(in["media_ids[]"])
	_ = json.Unmarshal([]byte(in.Get("media_ids")), &ids) // A form has none.
	if len(ids) > maxMedia {
		return nil, "Cannot attach more than 4 files"
	}
	for _, id := range ids {
		switch m := s.attachment(id, st.owner, st); {
		case m == nil:
			return nil, "Media " + id + " not found or already attached to another post"
		case m.ready.After(s.Now):
			return nil, "Cannot attach files that have not finished processing. Try again in a moment!"
		default:
			media = append(media, m)
		}
	}
	return media, ""
}

func (s *Server) maxBytes() int {
	return cmp.Or(s.Switches.MaxImageBytes, 16<<20)
}

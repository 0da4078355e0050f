package fakehashnode

import (
	"net/http"
	"strings"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	uploadPath = "/uploads/"
	maxImage   = 8_000_000
)

// An Upload is an image on its way to the CDN.
type Upload struct {
	Key, URL, ContentType string
	Data                  []byte
	Confirmed             bool
}

// Uploads lists the uploads that were begun.
func (s *Server) Uploads() []Upload {
	defer s.Enter()()
	return standin.Map(s.uploads, func(u *Upload) Upload { return *u })
}

func (s *Server) findUpload(key string) *Upload {
	return standin.Find(s.uploads, func(u *Upload) bool { return u.Key == key })
}

func (s *Server) beginUpload(args arguments) (any, *failure) {
	format, isImage := strings.CutPrefix(args.Input.ContentType, "image/")
	if !isImage || strings.HasPrefix(format, "svg") {
		return nil, failf(badInput, "Unsupported content type %q.", args.Input.ContentType)
	}
	key := s.newID() + "." + format
	u := &Upload{Key: key, URL: "https://cdn.hashnode-blog.test/" + key, ContentType: args.Input.ContentType}
	s.uploads = append(s.uploads, u)
	return object{"presignedPut": object{"url": s.Subdomain("storage") + uploadPath + key + "?signature=sandbox", "cdnUrl": u.URL, "key": key}}, nil
}

// receiveUpload is the object store, whose signature covers the content type.
func (s *Server) receiveUpload(r *standin.Request) standin.Answer {
	refuse := func(status int, code string) standin.Answer {
		return standin.Text(status, "application/xml", "<Error><Code>"+code+"</Code></Error>")
	}
	u := s.findUpload(strings.TrimPrefix(r.Path, uploadPath))
	switch {
	case r.Header.Get("Authorization") != "":
		return refuse(http.StatusBadRequest, "InvalidArgument")
	case u == nil || !r.Query.Has("signature") || r.Header.Get("Content-Type") != u.ContentType:
		return refuse(http.StatusForbidden, "SignatureDoesNotMatch")
	}
	u.Data = r.Body
	return standin.Text(http.StatusOK, "text/plain", "")
}

func (s *Server) confirmUpload(args arguments) (any, *failure) {
	u := s.findUpload(args.Input.Key)
	switch {
	case u == nil || len(u.Data) == 0:
		return nil, failf(notFound, "Upload not found")
	case len(u.Data) > maxImage:
		u.Data = nil
		return object{"ok": false}, nil
	}
	u.Confirmed = true
	return object{"ok": true, "cdnUrl": u.URL}, nil
}

package fakemastodon

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// A Rewriting says when a server takes a status for Markdown, and so shows other
// characters than it was sent.
type Rewriting int

// The occasions.
const (
	RewritesNever     Rewriting = iota
	RewritesByDefault           // GoToSocial and glitch-soc, unless content_type is text/plain
	RewritesAlways              // whatever content_type says
)

func (s *Server) rewrites(contentType string) bool {
	when := s.Switches.Rewrites
	return s.Switches.Software == Snac || when == RewritesAlways || when == RewritesByDefault && contentType != "text/plain"
}

var (
	symbols = strings.NewReplacer(
		"(c)", "©", "(tm)", "™", "---", "—", "--", "–", "...", "…", "'", "’",
		":-)", "🙂", ":-D", "😀", "<3", "❤️", ":shrug:", "🤷", ":beer:", "🍺",
		"**", "", "`", "",
	)
	quotation = standin.Pattern(`(?m)^> `)
)

// rewrite applies what the servers do between them, to text that has no link in it.
func rewrite(text string) string { return symbols.Replace(quotation().ReplaceAllString(text, "")) }

package normalize

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// providers are the services that tags name, with the address of a thing on each.
// An address has {id}, and may have {user}.
var providers = map[string]string{
	"youtube":       "https://www.youtube.com/watch?v={id}",
	"vimeo":         "https://vimeo.com/{id}",
	"twitter":       "https://twitter.com/{user}/status/{id}",
	"tweet":         "https://twitter.com/{user}/status/{id}",
	"x":             "https://twitter.com/{user}/status/{id}",
	"gist":          "https://gist.github.com/{user}/{id}",
	"github":        "https://github.com/{id}",
	"codepen":       "https://codepen.io/{user}/pen/{id}",
	"codesandbox":   "https://codesandbox.io/s/{id}",
	"stackblitz":    "https://stackblitz.com/edit/{id}",
	"instagram":     "https://www.instagram.com/p/{id}/",
	"asciinema":     "https://asciinema.org/a/{id}",
	"speakerdeck":   "https://speakerdeck.com/player/{id}",
	"slideshare":    "https://www.slideshare.net/slideshow/embed_code/key/{id}",
	"glitch":        "https://glitch.com/~{id}",
	"replit":        "https://replit.com/{id}",
	"loom":          "https://www.loom.com/share/{id}",
	"twitch":        "https://clips.twitch.tv/{id}",
	"stackoverflow": "https://stackoverflow.com/q/{id}",
	"spotify":       "https://open.spotify.com/{id}",
	"embed":         "",
	"iframe":        "",
}

var providerAffix = regexp.MustCompile(`^(?:lite|embed)[-_]?|[-_]?(?:embed|player|video|lite|simple)$`)

// providerOf finds t's provider, in a name such as "LiteYouTubeEmbed", or returns "".
func providerOf(t tags.Tag) string {
	for _, written := range []string{strings.ToLower(t.Args.Get("provider")), strings.ToLower(t.Name)} {
		for _, name := range []string{written, providerAffix.ReplaceAllString(written, "")} {
			if _, ok := providers[name]; ok {
				return name
			}
		}
	}
	return ""
}

var identifier = regexp.MustCompile(`^[\w@][\w@./-]*(?:[?&][\w=&-]*)?$`)

// embedAddress returns the address of what a tag embeds, or "".
func embedAddress(t tags.Tag) string {
	id := cmp.Or(t.Args.Get("url", "src", "href", "id", "videoid", "video_id", "video", "tweetid", "gist", "repo", "slug", "hash"), t.Args.At(0))
	if strings.HasPrefix(id, "http://") || strings.HasPrefix(id, "https://") {
		return cmp.Or(playerPage(id), id)
	}
	provider, user := providerOf(t), t.Args.Get("user", "username")
	if t.Args.At(1) != "" && t.Kind == tags.Shortcode && strings.Contains(providers[provider], "{user}") {
		user, id = id, t.Args.At(1)
	}
	switch provider {
	case "spotify": // spotify:track:ID
		id = strings.ReplaceAll(strings.TrimPrefix(id, "spotify:"), ":", "/")
	case "youtube": // ID?t=30
		id = strings.Replace(id, "?", "&", 1)
		if start := t.Args.Get("start"); start != "" && strings.Trim(start, "0123456789") == "" {
			id += "&t=" + start
		}
	case "codepen":
		user = cmp.Or(user, "anon")
	case "twitter", "tweet", "x":
		if user = cmp.Or(user, "i"); strings.Trim(id, "0123456789") != "" {
			return ""
		}
	}
	if !identifier.MatchString(id) {
		return ""
	}
	return strings.NewReplacer("{user}/", strings.TrimPrefix(user+"/", "/"), "{id}", id).Replace(providers[provider])
}

func (n *normalizer) embedComponent(t tags.Tag) {
	if url := embedAddress(t); url != "" {
		n.Embed(t.Span, url)
	} else {
		n.Warn(t.Start, "%s names no address, so it is left out; give it the full URL", n.Excerpt(t.Span))
		n.Remove(t.Span)
	}
	if t.Paired() {
		n.Put(t.Closing, "")
	}
}

// players turn the address in a service's own iframe into that of its page.
var players = []struct {
	frame *regexp.Regexp
	page  string
}{
	{regexp.MustCompile(`^https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/videoseries\?.*?(list=[\w-]+)`), "https://www.youtube.com/playlist?$1"},
	{regexp.MustCompile(`^https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/([\w-]+)\?.*?\bstart=(\d+)`), "https://www.youtube.com/watch?v=$1&t=$2"},
	{regexp.MustCompile(`^https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/([\w-]+)`), "https://www.youtube.com/watch?v=$1"},
	{regexp.MustCompile(`^https?://player\.vimeo\.com/video/(\d+)`), "https://vimeo.com/$1"},
	{regexp.MustCompile(`^https?://codepen\.io/([\w-]+)/embed/(?:preview/)?(\w+)`), "https://codepen.io/$1/pen/$2"},
	{regexp.MustCompile(`^https?://(codesandbox\.io/embed/|stackblitz\.com/edit/)([\w-]+)`), "https://$1$2"},
	{regexp.MustCompile(`^https?://open\.spotify\.com/embed/(\w+/\w+)`), "https://open.spotify.com/$1"},
	{regexp.MustCompile(`^https?://www\.loom\.com/embed/(\w+)`), "https://www.loom.com/share/$1"},
	{regexp.MustCompile(`^(https://gist\.github\.com/[\w/-]+)\.js`), "$1"},
	{regexp.MustCompile(`^(https://asciinema\.org/a/\w+)\.js`), "$1"},
}

// playerPage returns the page that platforms can embed for a player's address,
// or "". Some refuse a whole article over an embed that fails.
func playerPage(src string) string {
	src = plain.WithScheme(src)
	for _, p := range players {
		if m := p.frame.FindStringSubmatchIndex(src); m != nil {
			return string(p.frame.ExpandString(nil, p.page, src, m))
		}
	}
	return ""
}

// iframe becomes an embed or a link.
func (n *normalizer) iframe(t tags.Tag) {
	src := t.Args.Get("src", "data-src")
	switch page := playerPage(src); {
	case page != "":
		n.Embed(n.Whole(t), page)
	case src != "":
		name, _ := plain.CutQuery(src)
		n.Put(n.Whole(t), n.linkAt(t.Span, cmp.Or(t.Args.Get("title"), strings.TrimPrefix(name, "//")), src))
	default:
		n.omit(t, siteOnly)
	}
}

var watchPage = regexp.MustCompile(`^https://(?:(?:www\.)?youtube\.com/watch\?|youtu\.be/|vimeo\.com/\d+$|(?:twitter|x)\.com/\w+/status/\d+(?:$|\?))`)

// playedImages converts a video or an embed that is written as an image, as
// Obsidian and many themes allow. A platform would show a broken image.
func (n *normalizer) playedImages() {
	end := 0 // of the last image, since one inside another is only its alt text
	for _, l := range n.Links {
		if !l.Image || l.Start < end {
			continue
		}
		end = l.End
		switch url := l.Destination.URL; {
		case n.Native || n.Preformatted.Has(l.Start):
		case strings.HasSuffix(url, "#only-dark") || strings.HasSuffix(url, "#gh-dark-mode-only"): // the twin of a light one
			n.Remove(l.Span)
		case IsMedia(url):
			n.video(tags.Tag{Span: l.Span, Args: tags.Args{{Name: "alt", Value: imageSize.ReplaceAllString(n.Slice(l.Label), "")}}}, url)
		case watchPage.MatchString(url) && n.Alone(l.Span):
			n.Edit(l.Span, n.Add(plain.Embed{URL: plain.EscapeURL(url)}), markdown.Block)
		case watchPage.MatchString(url):
			n.Replace(l.Span, plain.Link(cmp.Or(n.Slice(l.Label), url), url))
		}
	}
}

// video makes a plain.Video. A sound becomes a link, since no platform plays one.
func (n *normalizer) video(t tags.Tag, src string) {
	if src == "" {
		n.omit(t, siteOnly)
		return
	}
	file, _ := plain.CutQuery(src)
	name := path.Base(file)
	label := cmp.Or(t.Args.Get("title", "alt", "aria-label"), name)
	text := ""
	if strings.EqualFold(t.Name, "audio") || audioExtensions[path.Ext(name)] {
		text = n.linkAt(t.Span, label, src)
	} else {
		url := n.address(t.Start, src)
		text = n.Add(plain.Video{URL: url, Name: name, Link: n.resolvedLinkAt(t.Span, label, url)})
	}
	n.Put(n.Whole(t), withCaption(text, t))
}

var (
	imageExtensions = tags.Names(".png .jpg .jpeg .gif .webp .avif .svg .bmp")
	videoExtensions = tags.Names(".mp4 .webm .mov .m4v .ogv")
	audioExtensions = tags.Names(".mp3 .m4a .wav .ogg .flac")
)

func extension(ref string) string {
	name, _ := plain.CutQuery(ref)
	return strings.ToLower(path.Ext(name))
}

func isImage(ref string) bool { return imageExtensions[extension(ref)] }

// IsMedia reports whether ref names a video or a sound.
func IsMedia(ref string) bool {
	return videoExtensions[extension(ref)] || audioExtensions[extension(ref)]
}

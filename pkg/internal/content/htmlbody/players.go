package htmlbody

import "regexp"

var players = []struct {
	page  *regexp.Regexp
	frame string
}{
	{regexp.MustCompile(`^https://(?:(?:www\.)?youtube\.com/watch\?v=|youtu\.be/)([\w-]+)[?&](?:.*&)?t=(\d+)s?(?:&|$)`), "https://www.youtube-nocookie.com/embed/$1?start=$2"},
	{regexp.MustCompile(`^https://(?:(?:www\.)?youtube\.com/watch\?v=|youtu\.be/)([\w-]+)`), "https://www.youtube-nocookie.com/embed/$1"},
	{regexp.MustCompile(`^https://(?:www\.)?youtube\.com/playlist\?list=([\w-]+)`), "https://www.youtube-nocookie.com/embed/videoseries?list=$1"},
	{regexp.MustCompile(`^https://vimeo\.com/(\d+)$`), "https://player.vimeo.com/video/$1"},
	{regexp.MustCompile(`^https://www\.loom\.com/share/(\w+)$`), "https://www.loom.com/embed/$1"},
}

// Player returns the address of the frame that plays the video on a page, or "".
// It needs no escaping.
func Player(page string) string {
	for _, p := range players {
		if m := p.page.FindStringSubmatchIndex(page); m != nil {
			return string(p.page.ExpandString(nil, p.frame, page, m))
		}
	}
	return ""
}

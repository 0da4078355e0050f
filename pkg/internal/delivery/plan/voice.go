package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/queuefile"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A Voice is what an article or a line of the queue file has to say on the social accounts.
// Nothing is read or rendered until it is asked for.
type Voice struct {
	path string
	// line stands for whatever has none of its own.
	line      int
	platforms platform.List
	files     fs.FS
	// written identifies a note's text.
	written string
	// fault is the first error in a note's body.
	fault *post.Problem

	reaches  func(ledger.Account) bool
	social   func(ledger.Account) article.Social
	shared   func() post.Teaser
	own      func(ledger.Account) post.Teaser
	pictures func([]article.Image) ([]post.Picture, []post.Problem)

	// parts has each account's thread, once it is made.
	parts map[string][]Part
	// Problems are the warnings about what has been asked for so far.
	Problems []post.Problem
}

// A Part is one post of an announcement, and the line that it, or its fault, is on.
type Part struct {
	ledger.Teaser
	Line int
}

// ArticleVoice returns an article's voice.
func ArticleVoice(s *site.Site, e *site.Entry, o render.Options) *Voice {
	v := &Voice{path: e.Path, line: max(e.Lines.Options, 1), platforms: e.Platforms, files: s.Files()}
	if e.Note {
		v.line, v.written = e.Lines.Body, e.BodyHash
	}
	v.reaches = func(a ledger.Account) bool { return Addressed(e, a.Name, a.Platform) }
	v.social = func(a ledger.Account) article.Social { return v.asTaken(a, e.Options.Social(a.Name, a.Platform)) }
	v.shared = sync.OnceValue(func() post.Teaser {
		teaser, problems := render.Teaser(s, e, o)
		if fault, found := first(problems, isError); found {
			v.fault = &fault
		}
		v.Problems = append(v.Problems, slices.DeleteFunc(problems, isError)...)
		return teaser
	})
	v.own = func(a ledger.Account) post.Teaser {
		if own, differs := render.OwnTeaser(s, e, e.Options.Override(a.Name, a.Platform), o); differs && !e.Note {
			return own
		}
		return v.shared()
	}
	v.pictures = func(images []article.Image) ([]post.Picture, []post.Problem) { return render.Pictures(s, e, images, o) }
	return v
}

// LineVoice returns the voice of a line in the queue file at path.
func LineVoice(s *site.Site, path string, line queuefile.Line, platforms platform.List, o render.Options) *Voice {
	teaser := post.Teaser{Text: line.Text, Verbatim: true}
	v := &Voice{
		path: path, line: line.Number, platforms: platforms, files: s.Files(),
		reaches: func(a ledger.Account) bool { return line.Accounts == nil || slices.Contains(line.Accounts, a.Name) },
		shared:  func() post.Teaser { return teaser },
		own:     func(ledger.Account) post.Teaser { return teaser },
		pictures: func(images []article.Image) ([]post.Picture, []post.Problem) {
			return render.PicturesBeside(s, path, images, o)
		},
	}
	v.social = func(a ledger.Account) article.Social { return v.asTaken(a, line.For(a.Name, a.Platform)) }
	return v
}

// asTaken makes one post of a thread, for an account that takes no replies.
func (v *Voice) asTaken(account ledger.Account, social article.Social) article.Social {
	if len(social.Parts) > 1 && v.takes(account).TextOnly {
		whole := social.Parts[0]
		for _, part := range social.Parts[1:] {
			whole.Text = strings.TrimSpace(whole.Text) + "\n\n" + part.Text
		}
		social.Parts, social.Joined = []article.Part{whole}, true
	}
	return social
}

// leaveOut takes the pictures from the teaser of an account that is TextOnly, and warns of all that it goes without.
func (v *Voice) leaveOut(t *post.Teaser, account ledger.Account, social article.Social) {
	var lost []string
	if len(t.Pictures) > 0 {
		lost = append(lost, "pictures")
	}
	if social.Warning != "" {
		lost = append(lost, "content warning")
	}
	if t.Pictures = nil; lost != nil {
		v.Problems = append(v.Problems, post.Problem{Line: v.line, Severity: post.Warning, Message: fmt.Sprintf(
			"%s takes only text, so its post goes without the %s; if it makes no sense so, reword it for that account, or leave the account out", account.Name, strings.Join(lost, " and the "))})
	}
}

// takes says what the account's platform takes. One that a later release has added takes plain posts.
func (v *Voice) takes(account ledger.Account) platform.Announcements {
	if profile, known := v.platforms.Named(account.Platform); known && profile.Announces() {
		return *profile.Announcements
	}
	return platform.Announcements{}
}

// words returns as much of a part as the author has worded. Parts count from 0.
func (v *Voice) words(account ledger.Account, part int) (t ledger.Teaser) {
	social := v.social(account)
	if part < len(social.Parts) {
		t.Text = social.Parts[part].Text
	} else if part == 0 {
		t.Written = v.written
	}
	if v.takes(account).Warns {
		t.Warning = social.Warning
	}
	return t
}

// Thread returns the account's announcement: a post, and then its replies.
func (v *Voice) Thread(account ledger.Account) []Part {
	if parts, made := v.parts[account.Name]; made {
		return parts
	}
	social, base := v.social(account), v.own(account)
	fault := cmp.Or(social.Fault, v.attach(&base, account, social.Images))
	if v.takes(account).TextOnly {
		v.leaveOut(&base, account, social)
	}
	parts := make([]Part, max(1, len(social.Parts)))
	for i := range parts {
		part, words := Part{stored(base), v.line}, v.words(account, i)
		part.Text, part.Written, part.Warning = cmp.Or(words.Text, base.Text), words.Written, words.Warning
		if len(social.Parts) > 0 {
			part.Line = cmp.Or(social.Parts[i].Line, v.line)
		}
		if len(parts) > 1 || social.Joined {
			part.Part = i + 1
		}
		parts[i], base.Pictures = part, nil
	}
	for _, reply := range parts[1:] {
		parts[0].Rest = hash(parts[0].Rest, reply.Text)
	}
	if fault != nil {
		parts[0].Fault, parts[0].Line = fault.Message, cmp.Or(fault.Line, v.line)
	}
	if v.parts == nil {
		v.parts = map[string][]Part{}
	}
	v.parts[account.Name] = parts
	return parts
}

// attach gives the teaser the pictures that the author names, in place of any of its own, and returns their first fault.
func (v *Voice) attach(t *post.Teaser, account ledger.Account, images []article.Image) *post.Problem {
	if t.Fault = ""; images == nil && v.fault != nil {
		return v.fault
	}
	if images != nil {
		var problems []post.Problem
		t.Pictures, problems = v.pictures(images)
		if fault, found := first(problems, isError); found {
			return &fault
		}
		for _, problem := range problems {
			if !slices.Contains(v.Problems, problem) {
				v.Problems = append(v.Problems, problem)
			}
		}
	}
	for i, picture := range t.Pictures {
		problem := v.judge(picture, account)
		if problem == nil {
			continue
		}
		if i < len(images) {
			problem.Line = images[i].Line
		}
		if isError(*problem) {
			return problem
		}
		v.Problems = append(v.Problems, *problem)
	}
	return nil
}

// judge holds a picture to the rules of the account's platform.
func (v *Voice) judge(picture post.Picture, account ledger.Account) *post.Problem {
	takes := v.takes(account)
	if picture.URL == "" && takes.FetchesPictures {
		return &post.Problem{Severity: post.Error, Message: fmt.Sprintf(
			"%s fetches its pictures, and %s has no public address; give the picture's whole URL, or that account `images: []`", account.Name, picture.Path)}
	}
	if takes.CheckPicture == nil {
		return nil
	}
	name := cmp.Or(picture.Path, picture.URL)
	switch warning, err := takes.CheckPicture(picture, platform.LocalPicture(v.files, picture)); {
	case err != nil:
		return &post.Problem{Severity: post.Error, Message: fmt.Sprintf("%s cannot have %s: %v; change it, or give that account `images` of its own", account.Name, name, err)}
	case warning != "":
		return post.Warningf("%s: %s", name, warning)
	}
	return nil
}

// Announcement returns all that it takes to send one part to the audience.
func (v *Voice) Announcement(audience []ledger.Account, part int) ledger.Announcement {
	a := ledger.Announcement{Teaser: stored(v.shared()), Audience: map[string]string{}, Own: map[string]ledger.Teaser{}}
	for _, account := range audience {
		own, reworded := v.Thread(account)[part].Teaser, a.Teaser
		reworded.Text, a.Audience[account.Name] = own.Text, ""
		if !reflect.DeepEqual(own, reworded) {
			a.Own[account.Name] = own
		} else if own.Text != a.Teaser.Text {
			a.Audience[account.Name] = own.Text
		}
	}
	return a
}

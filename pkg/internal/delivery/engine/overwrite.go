package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/imprint"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// mayOverwrite reads the post that an update would replace. If that holds words of its
// own, the job is held; each run looks again.
func (s *send) mayOverwrite(ctx context.Context, target platform.Remote) (bool, error) {
	live, objection, err := s.examine(ctx, target)
	// What was read may be from before our own last write.
	if wait := s.Job.Post().Written.Add(s.account.Platform.ReadLag).Sub(s.Clock.Now()); objection != "" && s.account.Platform.ReadLag > 0 && wait > 0 {
		if err = s.pause(ctx, wait); err == nil {
			live, objection, err = s.examine(ctx, target)
		}
	}
	switch {
	case err != nil:
		return false, err
	case objection != "":
		objection = s.Scrubber.Brief(objection)
		s.putOff(s.Job.ID, ledger.Reason{Code: ledger.EditedThere, Detail: objection})
		return false, s.amend("held", func(job *ledger.Job) { job.HoldEdit(s.Clock.Now(), imprint.Shown(*live), objection) })
	case live != nil && !imprint.Matches(*live, s.Job.Post().Imprints...):
		s.replaces = imprint.Shown(*live)
	}
	if !s.Job.Held() {
		return true, nil
	}
	return true, s.amend("cleared", func(job *ledger.Job) { job.Unhold(ledger.EditedThere) })
}

// examine returns the post as it stands, and what speaks against replacing it.
func (s *send) examine(ctx context.Context, target platform.Remote) (live *post.Post, objection string, err error) {
	known := s.Job.Post()
	// An adopted post of which nothing is known was taken on the file's word.
	unchecked := len(known.Imprints) == 0 && known.Adoption.Follows
	if s.Overwrite && !unchecked || len(known.Imprints) == 0 && s.Job.Adopted() && !unchecked {
		return nil, "", nil
	}
	if live, err = s.read(ctx, target); live == nil {
		return nil, "", err
	}
	what, ours := "the post was edited on "+s.account.Platform.Title, known.Imprints
	switch {
	case unchecked && match.Resemblance(*live, s.post.Title, s.post.CanonicalURL, match.Sketch(s.post)) == match.Own:
		return live, "", nil
	case unchecked:
		what, ours = "the post that the file names has another text", []string{imprint.Sent(s.post)}
	case len(ours) == 0 && isUnedited(*live, s.post, known.Fingerprint):
		return live, "", nil
	case len(ours) == 0:
		what, ours = "the post may have been edited on "+s.account.Platform.Title+" (an older omni-publish did not record its text, so your own changes show too)", []string{imprint.Sent(s.post)}
	}
	if losses := imprint.Losses(ours, *live, s.post); len(losses) > 0 {
		const shown = 2
		objection = what + ": " + strings.Join(losses[:min(shown, len(losses))], "; ")
		if len(losses) > shown {
			objection += fmt.Sprintf("; and %d more", len(losses)-shown)
		}
	}
	return live, objection, nil
}

// read returns nil if the platform does not show the post.
func (s *send) read(ctx context.Context, target platform.Remote) (live *post.Post, err error) {
	if reader, ok := s.account.Client.(platform.Reader); ok {
		err = s.call(ctx, func() (err error) { live, err = reader.Read(ctx, target); return err })
	}
	if live != nil {
		live.HTML = s.account.Platform.TakesHTML()
	}
	if live != nil && s.account.Platform.Announces() { // Only its words can be edited.
		shown := s.post
		shown.Body, shown.Warning, live = live.Body, live.Warning, &shown
	}
	return live, err
}

// isUnedited reports whether the live post gives the fingerprint of what was sent,
// which is all that format 1 recorded. Each field is tried as the platform
// has it, which may be rewritten, and as the file has it, which may be edited.
func isUnedited(live, next post.Post, fingerprint string) bool {
	next.Body = live.Body
	candidates := []post.Post{next}
	for _, asLive := range []func(*post.Post){
		func(p *post.Post) { p.Title = live.Title },
		func(p *post.Post) { p.Subtitle = live.Subtitle },
		func(p *post.Post) { p.Description = live.Description },
		func(p *post.Post) { p.Tags = live.Tags },
		func(p *post.Post) { p.CanonicalURL = live.CanonicalURL },
		func(p *post.Post) { p.Cover = live.Cover },
	} {
		for _, p := range candidates {
			asLive(&p)
			candidates = append(candidates, p)
		}
	}
	return slices.ContainsFunc(candidates, func(p post.Post) bool { return p.Fingerprint() == fingerprint })
}

// saved returns the imprint of the post that the latest write left, going by its
// answer; "" if no answer has shown it since the last call.
func (s *send) saved() string {
	if reader, ok := s.account.Client.(platform.Reader); ok {
		if shown := reader.Saved(); shown != nil {
			shown.HTML = s.account.Platform.TakesHTML()
			return imprint.Saved(*shown, s.post)
		}
	}
	return ""
}

// tookEdit reports whether a post has the edit that the platform said it refused.
func (s *send) tookEdit(live *post.Post) bool {
	sent := imprint.Sent(s.post)
	earlier := slices.DeleteFunc(slices.Clone(s.Job.Post().Imprints), func(i string) bool { return i == sent })
	return live != nil && imprint.Matches(*live, sent) && !imprint.Matches(*live, earlier...) && len(earlier) > 0
}

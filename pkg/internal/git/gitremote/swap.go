package gitremote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

// Swap implements store.Store. The push names the commit that it replaces, so
// the server itself compares and swaps. What a push answers proves little: it
// can fail after landing, or succeed with nothing landed. So the ref decides.
func (r *Remote) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	commit, pack, err := r.pack(c)
	if err != nil {
		return nil, err
	}
	old := plumbing.NewHash(c.Old.Commit)
	pushErr := r.push(ctx, &packp.Command{Name: plumbing.ReferenceName(c.Old.Ref), Old: old, New: commit}, pack)
	if errors.Is(pushErr, store.ErrDenied) {
		return nil, pushErr
	}

	session, refs, err := r.advertise(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	switch refs.References[c.Old.Ref] {
	case commit:
		tree := c.Result(commit.String())
		r.mu.Lock()
		defer r.mu.Unlock()
		r.trees[commit] = tree.Files
		return tree, nil
	case old:
		return nil, cmp.Or(pushErr, errors.New("the server took the push, but nothing landed"))
	default:
		return nil, store.ErrMoved
	}
}

// CanPush asks whether the token may push, and pushes nothing.
func (r *Remote) CanPush(ctx context.Context) error {
	session, err := r.client.NewReceivePackSession(new(r.endpoint), r.auth)
	if err != nil {
		return err
	}
	defer session.Close()
	_, err = session.AdvertisedReferencesContext(ctx)
	return classify(err)
}

func (r *Remote) push(ctx context.Context, command *packp.Command, pack io.Reader) error {
	session, err := r.client.NewReceivePackSession(new(r.endpoint), r.auth)
	if err != nil {
		return err
	}
	defer session.Close()
	// go-git leaves the answer's body open; ending the context releases it.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var explanation bytes.Buffer
	req := packp.NewReferenceUpdateRequest()
	req.Commands, req.Packfile, req.Progress = []*packp.Command{command}, io.NopCloser(pack), &explanation
	_ = req.Capabilities.Set(capability.ReportStatus)
	_ = req.Capabilities.Set(capability.Sideband64k)
	report, err := session.ReceivePack(ctx, req)
	if err != nil && report != nil && isRule(report) {
		return fmt.Errorf("%w: %s %s", store.ErrRefused, report.CommandStatuses[0].Status, strings.TrimSpace(explanation.String()))
	}
	return classify(err)
}

// isRule tells a refusal that will stand from a ref that was busy: a rival's
// push can hold the ref's lock without having moved it yet.
func isRule(report *packp.ReportStatus) bool {
	if report.UnpackStatus != "ok" || len(report.CommandStatuses) == 0 {
		return false
	}
	status := report.CommandStatuses[0].Status
	return !strings.Contains(status, "lock ref") && !strings.HasPrefix(status, "fail")
}

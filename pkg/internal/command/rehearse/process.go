package rehearse

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

// A process is one run's way to the world. Once it is killed, nothing gets out.
type process struct {
	stage  *stage
	log    io.Writer
	cancel func()
	dead   bool
}

var errKilled = errors.Join(errors.New("the process was killed"), store.ErrDenied)

func (p *process) kill() {
	_, _ = io.WriteString(p, "(the process is killed here)\n")
	p.dead = true
	p.cancel()
}

func (p *process) Write(text []byte) (int, error) {
	if p.dead {
		return len(text), nil
	}
	return p.log.Write(text)
}

func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.dead {
		return nil, errKilled
	}
	return p.stage.world.Transport().RoundTrip(r)
}

func (p *process) Read(ctx context.Context, ref string) (*store.Tree, error) {
	return p.stage.store.Read(ctx, ref)
}

func (p *process) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	return p.stage.store.Blobs(ctx, ids)
}

func (p *process) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	switch {
	case p.dead:
		return nil, errKilled
	case p.stage.protected && c.Old.Ref == branch:
		return nil, store.ErrRefused
	}
	tree, err := p.stage.store.Swap(ctx, c)
	if p.stage.fatal != nil && p.stage.fatal(c) {
		p.kill()
	}
	return tree, err
}

package engine

import (
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// cache is a client's view of the ledger's cache. What it adds is saved with
// the claim.
type cache struct {
	state  *ledger.State
	prefix string
	fresh  map[string]string
}

func (c *cache) Get(key string) (string, bool) {
	if value, ok := c.fresh[key]; ok {
		return value, true
	}
	return c.state.Cached(c.prefix + key)
}

func (c *cache) Put(key, value string) { c.fresh[key] = value }

func (c *cache) save(tx *ledger.Tx) {
	if c == nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(c.fresh)) {
		tx.Cache(c.prefix+key, c.fresh[key])
	}
}

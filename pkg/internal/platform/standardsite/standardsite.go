// Package standardsite keeps a record of each article in a Bluesky account, in the form
// of standard.site: a document for the article, in a publication for its site.
//
// A document's handle is its record key, so a write can always be repeated. A
// publication's key follows from its address, so that every run arrives at the same one.
package standardsite

import (
	"context"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// Profile describes standard.site.
var Profile = &platform.Profile{
	Name:     "standard-site",
	Title:    "standard.site",
	Optional: true,
	Secret:   bluesky.Profile.Secret,
	Fields:   bluesky.Profile.Fields,
	Companion: &platform.Companion{
		Host:           bluesky.Profile,
		Help:           "Keep a standard.site record of each article in the Bluesky account, for richer link cards.",
		AddressKey:     "atUri",
		IsAddress:      isDocument,
		MaxDescription: 3000,
		MaxText:        150_000, // A request may be about 1 MB, and JSON can spend six bytes on one.
	},
	Articles: &platform.Articles{
		Flavor:    flavor.Flavor{NoFootnotes: true, NoTasks: true},
		MaxTitle:  500,
		Tags:      platform.TagRules{MaxLength: 128},
		Images:    platform.ImageRules{MaxUpload: 8 << 20},
		Retracted: "deleted",
	},
	Settle:      time.Minute,
	LocalHandle: true,
	Renews:      true,
	New:         newClient,
}

var (
	_ platform.Renewer   = (*client)(nil)
	_ platform.Stager    = (*client)(nil)
	_ platform.Updater   = (*client)(nil)
	_ platform.Reader    = (*client)(nil)
	_ platform.Exporter  = (*client)(nil)
	_ platform.Remover   = (*client)(nil)
	_ platform.Recreator = (*client)(nil)
	_ platform.Prover    = (*client)(nil)
)

type client struct {
	*atproto.Conn

	// Both are nil until they are read. pages has those of each publication's documents, by its URI.
	publications []publication
	pages        map[string][]string

	// cover is what Stage has uploaded, and cache knows the covers that are ours.
	cover *atproto.Upload
	cache platform.Cache
	saved *post.Post
}

func newClient(account platform.Account, env platform.Env) (platform.Client, error) {
	conn, err := atproto.New(account, env)
	if err != nil {
		return nil, err
	}
	return &client{Conn: conn}, nil
}

// remote gives the record's URI as its address too, since it has no page.
func (c *client) remote(key string) platform.Remote {
	uri := c.At(atproto.Documents, key).URI()
	return platform.Remote{ID: uri, URL: uri}
}

func isDocument(uri string) bool {
	return strings.HasPrefix(uri, "at://") && strings.Contains(uri, "/"+atproto.Documents+"/")
}

func (c *client) address(r platform.Remote) (atproto.Address, error) {
	at, ours := c.Own(atproto.Documents, r.ID)
	if !ours {
		return at, platform.Errorf(platform.Invalid, "%q is not a document of @%s", r.ID, c.Session.Handle)
	}
	return at, nil
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	return c.FindIn(ctx, atproto.Documents, a, c.remote)
}

// all reads a whole collection.
func (c *client) all(ctx context.Context, collection string) ([]atproto.Record, error) {
	return platform.ReadAll(
		func(cursor string) ([]atproto.Record, string, error) { return c.Page(ctx, collection, cursor) },
		func(r atproto.Record) string { return r.URI },
		platform.Errorf(platform.Down, "Bluesky's list of records does not end"))
}

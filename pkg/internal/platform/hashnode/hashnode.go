// Package hashnode publishes articles to a Hashnode publication.
//
// Hashnode has no idempotency key, and repeating a publication may make a second
// post. An article is therefore first created as a draft, and that draft is
// published again only once Find has shown that the first try came to nothing.
package hashnode

import (
	"context"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Hashnode.
var Profile = &platform.Profile{
	Name:  "hashnode",
	Title: "Hashnode",
	Secret: platform.Field{
		Name:    "token",
		Help:    "A Hashnode personal access token, from https://hashnode.com/settings/developer.",
		Aliases: []string{"HASHNODE_API_KEY", "HASHNODE_PAT"},
	},
	Fields: []platform.Field{
		{
			Name:    "publication",
			Help:    "The publication's id, host or URL; not needed if you have only one.",
			Aliases: []string{"HASHNODE_PUBLICATION_ID"},
		},
		{Name: "url", Default: "https://gql-beta.hashnode.com", Help: "The address of Hashnode's GraphQL API."},
	},
	Articles:   articles,
	ExampleURL: "https://you.hashnode.dev/hello-world",
	Tools: platform.Tools{
		Keys:       []platform.Key{{Name: "cuid"}, {Name: "articleId"}},
		SlugBeside: []string{"datePublished", "domain"},
		Action:     regexp.MustCompile(`(?i)hashnode`),
	},
	Layout: &platform.Layout{
		Recognize: recognizeFile,
		Backup:    &platform.Backup{FileName: backupName, IDKey: "cuid", DateKey: "datePublished"},
	},
	Export: &platform.Export{HomeKey: "domain", SendsSlug: true},
	// Two minutes cover a request that the server is still working on.
	Settle:  2*time.Minute + skew,
	ReadLag: staleness + skew, // The write may have been timed by another runner.
	New:     newClient,
}

// backupName matches the names that Hashnode gives the files of a backup.
var backupName = regexp.MustCompile(`^(draft-)?(c[a-z0-9]{24}|[0-9a-f]{24})$`)

func recognizeFile(f platform.File) platform.Likeness {
	if f.Front.Get("cuid") != nil || f.Front.Get("domain").String() != "" && f.Slug != "" || backupName.MatchString(f.Name) {
		return platform.Certain
	}
	return platform.Unlike
}

// skew is how far our clock and Hashnode's may differ.
const skew = 30 * time.Second

type client struct {
	platform.Base
	platform.LastWrite
	// publication is the setting as typed; Identify works out its id.
	publication   string
	publicationID string
	// Stage fills these for the writes that follow it. tags is keyed by slug.
	// series maps a name to an id, which is empty if there is no such series.
	tags   map[string]tag
	series map[string]string
	// listings counts the listings that have been read.
	listings int
	// choked names the lists whose extra fields have had a general error.
	choked map[string]bool
	// lastSaved is the draft as this run last wrote it.
	lastSaved draft
}

var _ interface {
	platform.Updater
	platform.Remover
	platform.Restorer
	platform.Seeker
	platform.Reader
	platform.Exporter
	platform.Drafter
	platform.Stager
} = (*client)(nil)

func newClient(a platform.Account, env platform.Env) (platform.Client, error) {
	c := &client{
		Base:        platform.NewBase(a, env, "Generate a token at https://hashnode.com/settings/developer and save it as"),
		publication: strings.TrimSpace(a.Fields["publication"]),
		tags:        map[string]tag{},
		series:      map[string]string{},
		choked:      map[string]bool{},
	}
	c.Secret = strings.TrimPrefix(c.Secret, "Bearer ")
	if !platform.FitsHeader(c.Secret) {
		return nil, c.BadSecret("%s holds a space or another character that no token has", c.SecretName)
	}
	return c, nil
}

func (c *client) badPublication(format string, args ...any) *platform.Error {
	return platform.Errorf(platform.Dead, format, args...).
		WithFix("Set the account's publication to the host or id of one that the owner of %s can publish to.", c.SecretName)
}

// Identify takes two queries, because a token is accepted whether or not its
// publication has the plan that the API needs.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	var user, data result
	const me = `query Me { me { id username publications(first: 100) { edges { node { id url } } } } }`
	if err := c.call(ctx, operation{Query: me}, &user); err != nil {
		return platform.Identity{}, err
	}
	if user.Me == nil {
		return platform.Identity{}, c.BadSecret("Hashnode knows no user for %s", c.SecretName)
	}
	op, name, err := c.publicationQuery(user.Me.Publications.nodes())
	if err != nil {
		return platform.Identity{}, err
	}
	if err := c.call(ctx, op, &data); err != nil {
		return platform.Identity{}, err
	}
	if data.Publication == nil || data.Publication.ID == "" {
		return platform.Identity{}, c.badPublication("Hashnode has no publication %q", name)
	}
	c.publicationID = data.Publication.ID
	if data.Publication.URL != "" {
		name = hostOf(data.Publication.URL)
	}
	return platform.Identity{
		ID:    c.publicationID,
		Name:  name,
		Notes: []string{"the token is @" + user.Me.Username + "'s", "the publication has a Pro plan"},
	}, nil
}

// publicationID finds an id on its own or in a dashboard's address.
var publicationID = regexp.MustCompile(`(?:^|/)([0-9a-fA-F]{24})(?:$|/)`)

// publicationQuery returns the query for the configured publication, or for the
// user's only one, and what it calls that publication.
func (c *client) publicationQuery(own []entry) (op operation, name string, err error) {
	name = c.publication
	switch {
	case name != "":
	case len(own) == 1:
		name = own[0].ID
	case len(own) == 0:
		return op, "", c.badPublication("the owner of %s has no Hashnode publication", c.SecretName)
	default:
		hosts := enumerate(own, func(p entry) string { return hostOf(p.URL) })
		return op, "", c.badPublication("the owner of %s has several Hashnode publications (%s), and none is chosen", c.SecretName, hosts)
	}
	op.mayMiss = true
	if match := publicationID.FindStringSubmatch(name); match != nil {
		op.Query = `query Publication($id: ObjectId!) { publication(id: $id) { id url } }`
		op.Variables = map[string]string{"id": strings.ToLower(match[1])}
	} else {
		op.Query = `query Publication($host: String!) { publication(host: $host) { id url } }`
		op.Variables = map[string]string{"host": hostOf(name)}
	}
	return op, name, nil
}

// hostOf returns the host of an address, which may lack a scheme.
func hostOf(address string) string {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	if u, err := url.Parse(address); err == nil {
		return strings.ToLower(u.Host)
	}
	return address
}
